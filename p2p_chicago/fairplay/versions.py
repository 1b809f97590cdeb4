"""The versions of the format and of the rules that the referee can follow."""

from collections.abc import Sequence

from msgspec import to_builtins

from p2p_chicago.fairplay.refusals import Unsupported
from p2p_chicago.rules import Ruleset
from p2p_chicago.text import Text, excerpt

FORMAT_VERSIONS = frozenset({1})
#: Each version of the rules, with the fields that its rulesets may hold. A new field of `Ruleset` has a
#: default and a new row here. Old rows never change.
RULES_VERSIONS = {
    1: {"deck", "rackets", "start"},
}


def check_needs(version: int, rules_version: int, requires: Sequence[str]) -> None:
    """Raise `Unsupported` unless we know both versions and `requires` asks for no optional feature."""
    if version not in FORMAT_VERSIONS or rules_version not in RULES_VERSIONS:
        raise Unsupported(
            Text(
                "The game uses format {format} and rules {rules}; this program knows format {our_format} "
                "and rules {our_rules}. Upgrade p2p-chicago.",
                format=version,
                rules=rules_version,
                our_format=", ".join(map(str, sorted(FORMAT_VERSIONS))),
                our_rules=", ".join(map(str, sorted(RULES_VERSIONS))),
            )
        )
    if requires:
        raise Unsupported(
            Text(
                'The game needs "{feature}", which this program lacks. Upgrade p2p-chicago.',
                feature=excerpt(requires[0]),
            )
        )


def rules_versions_for(ruleset: Ruleset) -> set[int]:
    """The rules versions that allow `ruleset`.

    A field at its default is not written, so any version allows it.
    """
    written = to_builtins(ruleset).keys()
    return {version for version, fields in RULES_VERSIONS.items() if written <= fields}
