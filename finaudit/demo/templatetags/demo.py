from typing import Any

from django import template

from finaudit.demo.runner import AUDITOR, MANAGER, STEP_JOB, STEPS
from finaudit.jobs.models import Job

register = template.Library()


@register.simple_tag
def demo_to_come(user: Any) -> list[str]:
    """The parts that the demo still lacks. Other users' pages are spared the query."""
    if getattr(user, "email", "") not in (AUDITOR, MANAGER):
        return []
    job, names = Job.objects.active().filter(kind=STEP_JOB).first(), list(STEPS)
    left = names[names.index(job.arguments["name"]) :] if job else []
    return list(dict.fromkeys(STEPS[name] for name in left))
