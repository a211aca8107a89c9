"""A portfolio of generated staff with pay and mail. A small ring is planted, and half of it is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile

from finaudit.demo.runner import Demo
from finaudit.people.services import import_messages
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from finaudit.portfolios.models import EntityKind, Role
from finaudit.portfolios.services import create_portfolio, set_member

_DEPARTMENTS = ("Finance", "Purchasing", "Sales", "Operations", "Engineering")


@dataclass(frozen=True, eq=False)
class Staff:
    """`ring` marks the planted people, of whom `pay` names only half as involved."""

    pay: pd.DataFrame
    messages: pd.DataFrame
    ring: np.ndarray


def generate_staff(people: int = 90, messages: int = 8000, seed: int = 0) -> Staff:
    random = np.random.default_rng(seed)
    numbers = np.arange(1, people + 1)
    ring = np.isin(numbers, random.choice(numbers, people // 11, replace=False))
    # The ring spans the departments, so that only pay and mail give it away.
    department = np.argsort(np.argsort(~ring, kind="stable")) % len(_DEPARTMENTS)
    salary = (random.lognormal(11, 0.3, people)).round(-2)
    parts = {
        "Salary": salary,
        "Bonus": (salary * random.lognormal(-2.4 + 0.7 * ring, 0.5) * (random.random(people) < 0.8)).round(
            -1
        ),
        "Expenses": random.lognormal(7.6 + 0.8 * ring, 0.7).round(),
    }
    emails = np.array([f"employee.{n:03}@example.com" for n in numbers])
    pay = pd.DataFrame(
        {
            "Employee": [f"Employee {n:03}" for n in numbers],
            "Email": emails,
            "Department": np.array(_DEPARTMENTS)[department],
            **{name: np.where(values > 0, values, np.nan) for name, values in parts.items()},
            "Total pay": sum(parts.values()),
            "Involved": np.where(ring & (ring.cumsum() % 2 == 0), "yes", ""),
        }
    )

    closeness = (0.04 + (department[:, None] == department)) * random.lognormal(0, 1, (people, people))
    closeness = closeness + closeness.T + 3 * (ring[:, None] & ring)
    np.fill_diagonal(closeness, 0)
    closeness = (closeness / closeness.sum(axis=1, keepdims=True)).cumsum(axis=1)
    senders = random.choice(people, messages, p=random.dirichlet(np.full(people, 4)))
    to, cc = (emails[(closeness[senders] > random.random((messages, 1))).argmax(axis=1)] for _ in range(2))
    outside = random.random(messages) < 0.08 + 0.08 * ring[senders]
    suppliers = np.array([f"orders@supplier{n}.example" for n in range(1, 13)])
    late = random.random(messages) < 0.06 + 0.12 * ring[senders]
    hours = np.where(late, random.uniform(19, 23.9, messages), random.uniform(8, 18, messages))
    days = np.busday_offset(np.datetime64("2024-01-01"), random.integers(0, 520, messages))
    # One of the ring also writes from a private address, for someone to assign.
    private = (senders == ring.argmax()) & (random.random(messages) < 0.4)
    mail = pd.DataFrame(
        {
            "message_id": [f"{n}@mail.example.com" for n in range(messages)],
            "time": days + (hours * 3600).astype("timedelta64[s]"),
            "from": np.where(
                private, emails[ring.argmax()].replace("example.com", "home.example"), emails[senders]
            ),
            "to": np.where(outside, random.choice(suppliers, messages), to),
            "cc": np.where(random.random(messages) < 0.3, cc, ""),
            "bcc": np.where(random.random(messages) < 0.02 + 0.03 * ring[senders], np.roll(cc, 1), ""),
        }
    )
    return Staff(pay, mail, ring)


def seed(demo: Demo) -> None:
    portfolio = create_portfolio(
        user=demo.manager,
        name="Generated staff: insider inquiry",
        description="Made-up pay and mail, with four people known to be involved. None of them exists.",
        entity_kind=EntityKind.PERSON,
        generated=True,
    )
    set_member(user=demo.manager, portfolio=portfolio, member=demo.auditor, role=Role.AUDITOR)
    staff = generate_staff()
    pay, mail = (table.to_csv(index=False).encode() for table in (staff.pay, staff.messages))
    upload = upload_file(user=demo.auditor, portfolio=portfolio, file=ContentFile(pay, "generated_pay.csv"))
    confirm_import(user=demo.auditor, upload=upload)
    import_messages(
        user=demo.auditor, portfolio=portfolio, file=ContentFile(mail, "generated_mail.csv"), zone="UTC"
    )
