"""The commands in a page of the manual."""
import re
import textwrap

from harness.places import ROOT


def commands_under(page, heading, replacements):
    """Each line of that section's code blocks, with its here-document. The replacements are made in their order."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    code = textwrap.dedent("".join(re.findall(r"^    .*\n", section, re.MULTILINE)))
    for old, new in replacements.items():
        code = code.replace(old, str(new))
    return re.findall(r"^[^\n]*<<'END'\n.*?^END$|^[^\n]+", code, re.MULTILINE | re.DOTALL)
