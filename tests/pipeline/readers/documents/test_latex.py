import io
import random
from contextlib import suppress

import pytest

from pipeline.errors import DamagedFile
from pipeline.readers.context import Damage
from pipeline.readers.documents import latex
from tests.pipeline.readers.documents.builders import text_of

CASES = [
    (r"\newcommand{\kiln}{lime kiln\xspace}A \kiln burns. Two \kiln{}s.", "A lime kiln burns. Two lime kilns."),
    (r"\newcommand*\pair[2][red]{#1 #2}A \pair{door}, a \pair[blue]{gate}.", "A red door, a blue gate."),
    (r"\def\swap#1#2{#2 #1}\let\turn=\swap A \turn{gate}{lock}.", "A lock gate."),
    (r"\NewDocumentCommand{\term}{o m}{\emph{#2}}A \term[x]{weir}.", "A weir."),
    (r"\newcommand{\aside}[1]{}A \aside{private remark}weir.", "A weir."),
    (r"\DeclareMathOperator*{\argmax}{arg\,max}A weir.", "A weir."),
    (r"\let\old\section\renewcommand{\section}{\clearpage\old}\section{Weirs}Dams", "Weirs\nDams"),
    (r"\def\be{\begin{equation}}\def\ee{\end{equation}}A weir \be x \ee dam.", "A weir … dam."),
    (r"\newenvironment{eq}{\begin{align}}{\end{align}}A\begin{eq}x\end{eq}B", "A\n…B"),
    (r"\newenvironment{tip}[1]{\textbf{#1}:}{}\begin{tip}{Oil} often\end{tip}", "Oil: often"),
    (r"\newacronym{hp}{HP}{heat pump}Two \glspl{hp}, one \acrlong{hp}.", "Two HPs, one heat pump."),
    (r"A \iffalse b \ifx\a\b c\else d\fi e\else weir\fi.", "A weir."),
    (r"\newif\iflong\longtrue A \iflong long\else short\fi{} weir \if0 draft\fi", "A long weir"),
    (r"\begin{theorem}[Flow law]Water falls.\end{theorem}Next", "Flow law\nWater falls.\nNext"),
    (r"\begin{enumerate}[label=(\alph*)]\item<2-> Oil \item[Cost] Low\end{enumerate}", "Oil\nCost\tLow"),
    (r"\begin{wrapfigure}{r}{5cm}\includegraphics[width=2cm]{a}\caption[S]{A weir}\end{wrapfigure}", "A weir"),
    (r"\begin{tabular}{@{}l|p{2cm}}\toprule\multicolumn{2}{c}{Oil}\\[2pt]\cmidrule(lr){1-2}a&b", "Oil\na\tb"),
    ("% \\begin{comment}\nA weir.\\begin{comment}\n{$\n\\end{comment}\nB 5\\% c%d\ne", "A weir.\nB 5% ce"),
    (r"\excludecomment{old}A\begin{old}b\end{old}C", "A\nC"),
    (r"Set \lstinline[a=b]|$X| or \verb*+%+ or \mintinline{sh}{$Y} now.", "Set … or … or … now."),
    (r"See\footnote{At \url{a.example/%20}.} the \href{a.example/%20#b}{guide}.", "See the guide.\nAt …."),
    (r"Caf\'e na\"\i ve Stra\ss e \c{c}a Erd\H os \AA{} R\&D hy\-phen", "Café naïve Straße ça Erdős Å R&D hyphen"),
    (r"a$x$b \(y\) c \[z\] d $e \text{ if $f$ }$$g$ h $$i$$ CO$_2$ m$^{2}$", "a…b … c … d …… h … CO2 m²"),
    ("It costs $5.\n\nA weir.", "It costs …\nA weir."),
    ("\\setlist{nosep}\n\\frob{wide}\n\\tune{gap=2, big one}\n\\heading{Weirs}\nDams", "Weirs\nDams"),
    (r"A \jargon{weir} in \Figref{one} or \see{fig:a} by \unknown dams.", "A weir in … or … by … dams."),
    (r"\citet{ng} has Fig.~\ref{a}, \cref{b,c} and \autoref{d}~\citep[see][]{e}", "… has Fig. …, … and …"),
    (r"A \setlist{nosep} \newterm{weir} in \kw{Node.js}\kw{I/O} \bibliographystyle{plain}", "A weir in Node.js I/O"),
    (r"\parindent=0pt \vskip 2mm plus 1fil A {\small\bf weir}---``dam''", "A weir—“dam”"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("source", "text"), CASES)
def test_latex_gives_what_it_prints(tmp_path, source, text, line_end):
    assert text_of(tmp_path, "a.tex", source.replace("\n", line_end).encode()) == text


def test_the_preamble_gives_only_its_title_and_its_macros(tmp_path):
    preamble = r"\documentclass{book}\title{On \dam{}s}\frob{Some words}$\def\dam{weir}"
    assert text_of(tmp_path, "a.tex", preamble + r"\begin{document}A \dam.\end{document}Notes") == "On weirs\nA weir."


def test_macros_that_never_end_are_refused(tmp_path):
    with pytest.raises(DamagedFile, match="never come to an end"):
        text_of(tmp_path, "a.tex", r"\def\a{" + "word " * 200 + r"\b}\def\b{\a}\a")


def test_scraps_of_latex_in_any_order_are_read_or_refused():
    generator, read = random.Random(1), 0
    for _ in range(500):
        scraps = (source[generator.randrange(20) :][: generator.randrange(60)] for source, _ in CASES)
        source = "".join(generator.sample(list(scraps), 5))
        with suppress(Damage):
            read += bool(latex._prose(io.BytesIO(source.encode()))[0])
    assert read > 400
