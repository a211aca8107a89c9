"""The options of `finaudit rank` that become `Settings`, made from the settings' own descriptions."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from finaudit.errors import UserError
from scoring.concerns.signs import Concern
from scoring.settings import DEFAULTS, OPTIONS, Settings

_FLAGS = {name: f"--{name.replace('_', '-')}" for name in OPTIONS} | {"risky_classes": "--risky-class"}


def add_model_arguments(parser: ArgumentParser) -> None:
    titles = dict.fromkeys(option.group for option in OPTIONS.values())
    groups = {title: parser.add_argument_group(title.lower()) for title in titles}
    for name, option in OPTIONS.items():
        words, default = option.help, DEFAULTS[name]
        how: dict[str, Any] = {"type": option.type, "metavar": "N", "default": default}
        if name == "outcome_known_after":
            how["metavar"] = "MONTHS"
        elif option.type is bool:
            how = {"action": "store_true"}
        elif option.type is tuple:
            how = {"action": "append", "metavar": "NAME", "default": []}
        elif option.choices:
            how["metavar"], words = (
                "NAME",
                f"{words} One of: {', '.join(option.choices)} (default: {default}).",
            )
        groups[option.group].add_argument(_FLAGS[name], dest=name, help=words.replace("%", "%%"), **how)
    groups["Model"].add_argument(
        "--set",
        metavar="NAME=N",
        type=_parameter,
        action="append",
        default=[],
        help="A parameter of the model, as in depth=3. May be repeated.",
    )
    groups["Validation"].add_argument(
        "--compare", action="store_true", help="Also validate every model on the same folds, and list them."
    )


def settings_of(args: Namespace) -> Settings:
    """Raises for an impossible choice, before the file is read."""
    learns = bool(args.outcome or args.loss)
    if args.concern and learns:
        raise UserError("Give --concern to rank without outcomes, or --outcome or --loss to learn from them.")
    if args.riskier and (learns or args.concern not in (None, Concern.OWN)):
        raise UserError("--riskier ranks by your own signs alone. Leave out --outcome, --loss and --concern.")
    chosen = {name: getattr(args, name) for name in OPTIONS}
    settings = Settings(
        concern=args.concern,
        use_outcomes=not (args.concern or args.riskier),
        parameters=dict(args.set),
        **chosen,
    )
    changed = [
        _FLAGS[name] for name in OPTIONS if name != "seed" and getattr(settings, name) != DEFAULTS[name]
    ]
    if not learns and (idle := changed + ["--compare"] * args.compare):
        raise UserError(f"{idle[0]} is for learning from outcomes, so it needs --outcome or --loss.")
    return settings


def _parameter(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise ArgumentTypeError("write a name and a number, as in depth=3") from None
