"""The menu page that runs the checks of `chicago doctor`: can this computer and its network play a game?"""

from p2p_chicago.app.requests import RouteOptions
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.frontend import Choice, Frontend
from p2p_chicago.ui.menu.hosting import who_helps


async def see_doctor(frontend: Frontend, home: Home) -> None:
    from p2p_chicago.app.doctor import diagnose  # Imported here, since it would slow the start.
    from p2p_chicago.ui.reports import doctor

    choices = [
        Choice(True, _("The internet too"), _("for a friend elsewhere")),
        Choice(False, _("This computer only"), _("no server is contacted")),
    ]
    internet = await frontend.choose(_("What is to be checked?"), choices, who_helps(home.settings().mailbox))
    if internet is None:
        return
    with frontend.busy(_("Checking. It takes 20 seconds at most...")):
        diagnosis = await diagnose(RouteOptions(internet=internet), home)
    frontend.exit_lines = doctor.as_lines(diagnosis)
    # Not finding our public IP address is not listed as a failure: a game through a relay does not need it.
    failed = [
        each.line for each in doctor.checks_of(diagnosis) if not each.ok and each.check != "outside address"
    ]
    whole = _("When you quit, the whole report stays in the terminal, for you to copy.")
    await frontend.tell(_("Doctor"), "\n".join([doctor.conclusion(diagnosis), whole, "", *failed]))
