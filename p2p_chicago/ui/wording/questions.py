"""The yes/no questions about a friend's game, such as the check phrase, the rules or calling it off."""

from p2p_chicago.language.i18n import _, plural
from p2p_chicago.rules import PRESETS
from p2p_chicago.session.events import AcceptRules, AdmitKnown, AgreeToCallOff, CheckPhrase, NewGame, Question
from p2p_chicago.ui.game.session_view import Sentence, plainly
from p2p_chicago.ui.wording.moves import tell_ruleset


def tell_question(question: Question, *, spoken: bool = False) -> tuple[list[Sentence], str]:
    """Return the sentences that explain `question`, and then the yes/no question itself."""
    match question:
        case CheckPhrase(name=None, phrase=phrase):
            return plainly(
                _("First meeting with this host."),
                _("Compare this check phrase with theirs, by voice or by message:"),
                "",
                f"    {phrase}",
            ), _("Does your friend see the same phrase?")
        case CheckPhrase(name, fingerprint, phrase, new_key):
            warning = _(
                "You know {name} by another key. This is a new computer, or somebody else.", name=name
            )
            return [
                *([Sentence(warning, "warning")] if new_key else []),
                *plainly(
                    _(
                        "First meeting with {name}, whose fingerprint is {fingerprint}.",
                        name=name,
                        fingerprint=fingerprint,
                    )
                ),
                *plainly(
                    _("Compare this check phrase with theirs, by voice or by message:"), "", f"    {phrase}"
                ),
            ], _("Does {name} see the same phrase?", name=name)
        case AcceptRules(name, ruleset):
            offer = (
                _("{name} offers a game with the standard rules.", name=name)
                if ruleset == PRESETS["default"]
                else _("{name} offers a game with house rules.", name=name)
            )
            return plainly(offer, *tell_ruleset(ruleset, spoken=spoken)), _("Play with these rules?")
        case AdmitKnown(name, fingerprint):
            return plainly(
                _(
                    "{name}, whom you have met before, wants the seat and does not have your invite.",
                    name=name,
                ),
                _("Their fingerprint is {fingerprint}.", fingerprint=fingerprint),
            ), _("Let {name} take the seat?", name=name)
        case NewGame(name, called_off=True):
            return plainly(_("Your game with {name} is called off.", name=name)), _("Start a new game?")
        case NewGame(name):
            return plainly(_("{name} is here.", name=name)), _("Start a new game?")
        case AgreeToCallOff(name, moves):
            return plainly(
                plural(
                    "{name} offers to call off your game, {n} move in.",
                    "{name} offers to call off your game, {n} moves in.",
                    moves,
                    name=name,
                ),
                _("If you agree, it counts in no score, unless it is already won. If not, it goes on."),
            ), _("Call it off?")
