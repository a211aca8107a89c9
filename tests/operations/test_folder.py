import errno

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def test_a_file_that_cannot_be_finished_leaves_no_part(db, settings):
    class Failing(ContentFile):
        def chunks(self):
            yield b"half"
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        default_storage.save("evidence/one", Failing(b""))
    assert list((settings.MEDIA_ROOT / "evidence").iterdir()) == []
