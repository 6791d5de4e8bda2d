import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def blocks(language, page):
    """The code blocks of one language on a page of the manual, joined."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", text, flags=re.DOTALL))
