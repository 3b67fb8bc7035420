"""JSDL and ARDL documents, as text."""
from xml.sax.saxutils import escape, quoteattr

JSDL = "http://schemas.ggf.org/jsdl/2005/11/jsdl"
POSIX = "http://schemas.ggf.org/jsdl/2005/11/jsdl-posix"
EXTENSIONS = "urn:gridgate:jsdl:1"
ARDL = "urn:gridgate:ardl:1"


def text(value):
    return escape(str(value), {"\r": "&#13;"})


def exact(element, value):
    return f"<{element}><Exact>{value}</Exact></{element}>"


def job(program, *arguments, environment=None, identification="", posix="", resources="", extensions=""):
    """The keyword arguments other than `environment` are XML. The prefixes are p for POSIX and x for extensions."""
    variables = "".join(f"<p:Environment name={quoteattr(name)}>{text(value)}</p:Environment>"
                        for name, value in (environment or {}).items())
    return f"""<JobDefinition xmlns="{JSDL}" xmlns:p="{POSIX}" xmlns:x="{EXTENSIONS}">
  <JobDescription>
    <JobIdentification>{identification}</JobIdentification>
    <Application>
      <p:POSIXApplication>
        <p:Executable>{text(program)}</p:Executable>
        {"".join(f"<p:Argument>{text(argument)}</p:Argument>" for argument in arguments)}{variables}
        {posix}
      </p:POSIXApplication>
    </Application>
    <Resources>{resources}</Resources>
    {extensions}
  </JobDescription>
</JobDefinition>
"""


def script(commands, **parts):
    return job("/bin/sh", "-c", commands, **parts)


def reservation(slots=None, start=None, end=None, duration=None, name="", resources=""):
    """`start` and `end` are datetimes or text, `duration` is in seconds, and `resources` is XML."""
    def optional(element, value):
        if hasattr(value, "isoformat"):
            value = value.isoformat(timespec="seconds")
        return "" if value in (None, "") else f"<{element}>{text(value)}</{element}>"

    return f"""<ReservationDefinition xmlns="{ARDL}">
  <ReservationDescription>
    <ReservationIdentification>{optional("ReservationName", name)}</ReservationIdentification>
    <TimeWindow>
      {optional("StartTime", start)}{optional("EndTime", end)}{optional("Duration", duration and f"PT{duration}S")}
    </TimeWindow>
    <Resources>{optional("ReservedSlotsCount", slots)}{resources}</Resources>
  </ReservationDescription>
</ReservationDefinition>
"""
