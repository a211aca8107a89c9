"""A file's keys that are not stored, and may be those of stored entities in another spelling."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher

import pandas as pd
from django.db.models import Q

from finaudit.bulk import chunks
from finaudit.errors import UserError
from finaudit.portfolios.imports.column_matching import MatchedFile
from finaudit.portfolios.models import Portfolio
from finaudit.readers.names import LEGAL_FORMS, quoted
from finaudit.readers.questions import Answers, Question, Unsettled
from scoring.results.words import counted

SETTING, ALL, NONE = "same_entities", "all", "none"
# In a larger portfolio only the keys that begin alike are compared, for the first few of the file's.
_COMPARED_WHOLE, _MOST_LOOKED_UP, _MOST_OFFERED, _MOST_RIVALS = 20_000, 100, 200, 50


def with_former_keys(portfolio: Portfolio, file: MatchedFile) -> MatchedFile:
    """The key of an entity that was merged into another stands for that one."""
    former = dict(
        portfolio.entities.filter(removed_in__isnull=False, merged_into__isnull=False).values_list(
            "key", "merged_into__key"
        )
    )
    return rekeyed(file, former, "is an earlier key of") if former else file


def with_matches(portfolio: Portfolio, file: MatchedFile, answers: Answers) -> MatchedFile:
    """Raises `Unsettled` with the near matches, until the user has said which are the same entity."""
    if not (matches := _near_matches(portfolio, pd.unique(file.keys).tolist())):
        return file
    chosen = set(answers.get(SETTING, ()))
    if not chosen or not chosen <= {*matches, ALL, NONE} or (NONE in chosen and len(chosen) > 1):
        text = (
            f"The file may spell {counted(len(matches), 'stored key')} in another way. "
            "Tick those that are the same entity. The others are added as new."
        )
        pairs = [
            (new, f"{quoted(new)} is {quoted(old)}" + " (spaced otherwise)" * (new.split() == old.split()))
            for new, old in matches.items()
        ]
        every = [(ALL, "All of them")] if len(pairs) > 1 else []
        raise Unsettled(Question(SETTING, text, (*pairs, *every, (NONE, "None: add as new")), multiple=True))
    return rekeyed(file, {new: old for new, old in matches.items() if {new, ALL} & chosen}, "is matched with")


def rekeyed(file: MatchedFile, keys: dict[str, str], relation: str) -> MatchedFile:
    given = pd.Series(file.keys)
    if not (found := given[given.isin(keys.keys())].unique().tolist()):
        return file
    renamed = given.map(keys).fillna(given)
    if (twice := pd.DataFrame({"key": renamed, "end": file.ends}).duplicated()).any():
        raise UserError(
            f"The file gives {quoted(renamed[twice].iloc[0])} twice for a period, under two keys."
        )
    notes = [f"The file's {quoted(key)} {relation} {quoted(keys[key])}." for key in found[:20]]
    notes += [f"So are {len(found) - 20:,} more keys with theirs."] if found[20:] else []
    return replace(file, keys=renamed.to_numpy(object), notes=[*file.notes, *notes])


def _near_matches(portfolio: Portfolio, keys: list[str]) -> dict[str, str]:
    entities = portfolio.entities.published(portfolio.version)
    if not portfolio.entity_count:
        return {}
    if portfolio.entity_count <= _COMPARED_WHOLE:
        stored = set(entities.values_list("key", flat=True))
    else:
        named = [key for key in keys[:_COMPARED_WHOLE] if " " in key]
        stored = {
            k
            for part in chunks(named, 2000)
            for k in entities.filter(key__in=part).values_list("key", flat=True)
        }
        keys, present = named, set(keys)
        for key in [key for key in named if key not in stored][:_MOST_LOOKED_UP]:
            starts = Q(
                *(Q(key__gte=s, key__lt=f"{s}zzzz") for s in {key[:6], key[:6].title(), key[:6].upper()}),
                _connector=Q.OR,
            )
            stored |= set(entities.filter(starts).values_list("key", flat=True)[:_MOST_RIVALS]) - present
    absent = defaultdict(list)
    for key in sorted(stored.difference(keys)):
        for mark in _marks(words := _words(key)):
            absent[mark].append((key, words))
    matches: dict[str, str] = {}
    for key in (key for key in keys if key not in stored) if absent else ():
        words = _words(key)
        rivals = (rival for mark in _marks(words) for rival in absent.get(mark, [])[:_MOST_RIVALS])
        if old := next(
            (old for old, its in rivals if _alike(words, its) and old not in matches.values()), None
        ):
            matches[key] = old
        if len(matches) == _MOST_OFFERED:
            break
    return matches


def _words(key: str) -> list[str]:
    """Without accents, punctuation, a legal form or leading zeros."""
    plain = re.sub(r"[\u0300-\u036f.'’`]", "", unicodedata.normalize("NFKD", key).casefold())
    words = re.findall(r"[^\W_]+", plain)
    return [word.lstrip("0") or "0" for word in words if word not in LEGAL_FORMS] or words


def _marks(words: list[str]) -> list[tuple[str, ...]]:
    """What two spellings of a key share: all their letters or, with a slip, their digits and one end."""
    text = "".join(words)
    digits = re.sub(r"\D", "", text)
    return [
        (text,),
        *([(digits, text[:3], ""), (digits, "", text[-3:])] if len(text) - len(digits) > 5 else []),
    ]


def _alike(words: list[str], others: list[str]) -> bool:
    """The same letters, or one longer word with a slip in it. "Fund A" is not "Fund B"."""
    if "".join(words) == "".join(others):
        return len(words) == len(others) or not any(map(str.isdigit, words))
    differing = [(a, b) for a, b in zip(words, others, strict=False) if a != b]
    if len(words) != len(others) or len(differing) != 1 or not "".join(differing[0]).isalpha():
        return False
    return min(map(len, differing[0])) > 2 and SequenceMatcher(None, *differing[0]).ratio() > 0.8
