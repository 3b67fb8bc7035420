"""Every route that needs credentials."""
from typing import NamedTuple

from harness.documents import job, reservation
from harness.records import tomorrow
from harness.soap import DRAFT, about, create_activity, create_reservation, find
from site_mode.caller import REFUSAL, address_of

UNKNOWN = "0123456789abcdef"


class Route(NamedTuple):
    name: str  # the SOAP operation, or the path
    scope: str
    path: str
    body: str = ""

    def ask(self, caller):
        return caller.call(self.body, self.path) if self.body else caller.get(self.path)

    def refuses(self, caller, status):
        """`status` is 401 for a caller who is not proven, and 403 for one who is."""
        reply = self.ask(caller)
        if self.body:
            in_soap = 401 if status == 401 and not caller.security else 500
            return reply.status == in_soap and find(reply.xml, f"soap:Body/soap:Fault/detail/{REFUSAL}")
        return reply.status == status and reply.json["Code"] == {401: "NotAuthorized", 403: "Forbidden"}[status]


def cancel_reservation(name, force=False):
    return (f"<ardl:CancelReservation><ardl:ReservationID>{name}</ardl:ReservationID>"
            f"<ardl:Force>{force:d}</ardl:Force></ardl:CancelReservation>")


def routes(activity=UNKNOWN, reserved=UNKNOWN):
    def on_job(operation, more=""):
        return about(operation, address_of(activity), more=more)

    bodies = {
        "compute.read": [on_job("bes:GetActivityStatuses"), on_job("bes:GetActivityDocuments"),
                         on_job("ctl:WaitForActivities", "<ctl:Timeout>0</ctl:Timeout>"),
                         on_job("ctl:ExplainActivity"), on_job("ctl:GetActivityEvents"), about("ctl:GetHealth"),
                         about("bes:GetFactoryAttributesDocument"), about("info:GetUsage"),
                         about("ardl:GetAvailability", more=reservation(1, duration=60)),
                         *(about(f"info:Get{kind}Info") for kind in ("Host", "Job", "Queue", "Reservation"))],
        "compute.create": [create_activity(job("true")), about("ctl:Translate", more=job("true")),
                           on_job("ctl:RerunActivity"), about("ctl:EstimateStart", more=job("true")),
                           create_reservation(reservation(1, tomorrow(), duration=60))],
        "compute.modify": [*(on_job(f"ctl:{verb}Activities") for verb in ("Hold", "Release", "Suspend", "Resume")),
                           on_job("ctl:YieldActivities"),
                           about("ardl:ChangeReservation", more=f"<ardl:ReservationID>{reserved}</ardl:ReservationID>"
                                                                "<ardl:Duration>PT2M</ardl:Duration>"),
                           about("mgmt:StopAcceptingNewActivities"), about("mgmt:StartAcceptingNewActivities")],
        "compute.cancel": [on_job("bes:TerminateActivities"), on_job("ctl:DeleteActivities"),
                           cancel_reservation(reserved, force=True)],
    }
    paths = ["hosts", "jobs", "queues", "reservations", "health", "usage", "dashboard", "me", "delegation",
             "search", "history", "usage/totals",
             "availability?slots=1&duration=60",
             f"jobs/{activity}", f"reservations/{reserved}",
             *(f"jobs/{activity}/{file}" for file in
               ("stdout", "stderr", "files/stdout", "files/", "why", "events", "script", "jsdl", "archive"))]
    return [*(Route(f"/v1/{path}", "compute.read", f"/v1/{path}") for path in paths),
            *(Route(path, "compute.read", path) for path in ("/", "/metrics", "/glue2")),
            *(Route(body.partition(">")[0].partition(":")[2], scope, path, body)
              for scope in bodies for body in bodies[scope] for path in ("/", DRAFT))]


def not_refusing(caller, status, among):
    """Those of the routes that do anything else. A password in the envelope cannot be sent to /v1."""
    assert among
    with caller.on_one_connection():
        return [(route.name, route.path) for route in among
                if (route.body or not caller.security) and not route.refuses(caller, status)]
