"""One of gridgate's figures, beside the one that it is held against."""
import dataclasses
import math


@dataclasses.dataclass
class Figure:
    work: str
    ours: float
    theirs: float
    peer: str
    at_least: float = 0
    at_most: float = math.inf

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        bounds = [f"at least {self.at_least:g}"] * (self.at_least > 0)
        bounds += [f"at most {self.at_most:.3g}"] * (self.at_most < math.inf)
        verdict = "met" if self.at_least <= ratio <= self.at_most else "MISSED"
        target = f" (target {' and '.join(bounds)}: {verdict})" if bounds else ""
        return f"{self.work}\n    {self.ours:.5g} against {self.theirs:.5g} for {self.peer}: {ratio:.3g} times{target}"
