"""What a browser would send of a page's form."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms = []

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        unticked = given.get("type") in ("radio", "checkbox") and "checked" not in given
        if tag == "form":
            self.forms.append({})
        elif tag in ("input", "textarea") and self.forms and "name" in given and not unticked:
            self.forms[-1][given["name"]] = given.get("value") or ""


def form_in(response, field):
    """The inputs of the first form that has this field. Text areas count as empty."""
    parser = _Forms()
    parser.feed(response.text)
    return next(form for form in parser.forms if field in form)
