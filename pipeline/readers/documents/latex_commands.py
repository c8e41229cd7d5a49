"""What the commands and environments of LaTeX and its common packages print, written as macros."""

from pipeline.readers.prose.superscripts import CLOSE, OPEN

MARK = "…"
"""Stands for a formula, a reference or the like, so that the words on its two sides make no phrase."""

_ACCENTS = "`'^~=u.\"rHvdck"
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328"

COMMANDS = [
    ("part chapter section subsection subsubsection paragraph subparagraph addchap addsec", "om", r"\par#2\par"),
    ("frametitle framesubtitle", "om", r"\par#2\par"),
    ("caption subcaption tablecaption", "om", r"\footnote{#2}"),
    ("captionof", "mom", r"\footnote{#3}"),
    ("title subtitle abstract keywords footnotetext marginpar sidenote endnote", "om", r"\footnote{#2}"),
    ("subfloat subfigure", "om", r"\newline#1\newline#2\newline"),
    ("epigraph", "mm", r"\par#1\par#2\par"),
    ("item", "o", r"\newline#1&"),
    ("\\ tabularnewline", "o", r"\newline"),
    ("maketitle newpage clearpage cleardoublepage tableofcontents appendix bigskip medskip", "", r"\par"),
    ("and And AND sep hfill quad qquad >", "", "&"),
    ("cite citep citealp citeyearpar parencite autocite footcite supercite nocite", "oom", ""),
    ("ensuremath tikz ref eqref pageref", "om", MARK),
    ("today", "", MARK),
    ("SI qty", "omm", f"#2 {MARK}"),
    ("si unit ce pgfmathprintnumber", "om", MARK),
    ("label index includegraphics includepdf input include subfile bibliography addbibresource color", "om", ""),
    ("vspace hspace cline cmidrule phantom hphantom vphantom rowcolor cellcolor pagenumbering noalign", "om", ""),
    ("author date thanks affiliation affil address institute email orcid todo ccsdesc markright", "om", ""),
    ("documentclass usepackage graphicspath hyphenation selectlanguage stepcounter geometry", "om", ""),
    ("newcounter refstepcounter Description usetheme usecolortheme", "om", ""),
    ("twocolumn", "o", r"\par#1\par"),
    ("fancyhead fancyfoot fancyhf lhead chead rhead lfoot cfoot rfoot", "om", ""),
    ("setlength addtolength setcounter addtocounter numberwithin fontsize markboth rule list", "omm", ""),
    ("addcontentsline definecolor specialrule", "mmm", ""),
    ("newtheorem", "momo", ""),
    ("toprule midrule bottomrule addlinespace footnotemark linebreak pagebreak printbibliography", "o", " "),
    ("emph textbf textit textsc textsl texttt textsf textrm textup textmd textnormal text underline", "m", "#1"),
    ("mbox hbox fbox uline hl num MakeUppercase MakeLowercase", "m", "#1"),
    ("makebox framebox hyperref makecell shortstack", "oom", "#3"),
    ("href textcolor colorbox foreignlanguage hyperlink hypertarget rotatebox adjustbox", "omm", "#3"),
    ("scalebox raisebox", "moom", "#4"),
    ("multicolumn resizebox fcolorbox", "mmm", "#3"),
    ("multirow", "omomom", "#6"),
    ("parbox", "ooomm", r"\newline#5\newline"),
    ("texorpdfstring", "mm", "#1"),
    ("lettrine IEEEPARstart", "omm", "#2#3"),
    ("enquote textquote blockquote", "oom", "“#3”"),
    ("foreignquote", "mm", "“#2”"),
    ("replaced", "omm", "#2"),
    ("added", "om", "#2"),
    ("deleted sout", "om", ""),
    ("textsuperscript", "m", f"{OPEN}#1{CLOSE}"),
    ("textsubscript", "m", "#1"),
    ("ifthenelse iftoggle IfFileExists IfValueTF IfBooleanTF", "mmm", "#3"),
    ("IfNoValueTF", "mmm", "#2"),
    ("DeclareMathOperator", "mm", rf"\newcommand{{#1}}{{{MARK}}}"),
    ("newacronym newabbreviation", "ommm", r"\newcommand{short #2}{#3}\newcommand{long #2}{#4}"),
    ("acro acrodef newacro", "mom", r"\newacronym{#1}{#1}{#3}"),
    ("gls Gls acrshort ac Ac acs", "om", r"\@nameuse{short #2}"),
    ("glspl Glspl acrshortpl acp acsp", "om", r"\@nameuse{short #2}s"),
    ("acrlong acl", "om", r"\@nameuse{long #2}"),
    ("acrfull acf", "om", r"\@nameuse{long #2} (\@nameuse{short #2})"),
    ("lstnewenvironment", "moomm", r"\excludecomment{#1}"),
    ("DefineVerbatimEnvironment", "mmm", r"\excludecomment{#1}"),
    ("TeX", "", "TeX"),
    ("LaTeX LaTeXe", "", "LaTeX"),
    ("BibTeX", "", "BibTeX"),
    (", ; : space enspace thinspace nobreakspace hline", "", " "),
    ("- / @ ! xspace protect relax noindent indent centering raggedright raggedleft allowbreak unskip", "", ""),
    ("em bf it sc sl tt sf rm bfseries mdseries itshape scshape slshape upshape rmfamily sffamily ttfamily", "", ""),
    ("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge normalfont selectfont", "", ""),
    ("nobreak ignorespaces leavevmode expandafter begingroup endgroup strut null futurelet endlist pause", "", ""),
    *((name, "m", f"#1{accent}") for name, accent in zip(_ACCENTS, _COMBINING, strict=True)),
]
"""Names, arguments and text. An argument is `o` if it is optional, and `m` if it is mandatory."""

SETTINGS = {
    "tabular longtable tblr longtblr supertabular minipage subfigure subtable column spacing": "ooom",
    "tabularx tabulary tabular* xltabular": "mom",
    "wrapfigure wraptable": "omom",
    "list adjustwidth CJK": "mm",
    "otherlanguage adjustbox": "m",
    "itemize enumerate description compactitem compactenum figure table algorithm": "o",
}
"""The arguments of environments that are not printed."""

FORMULAS = """
    math displaymath equation eqnarray align alignat flalign gather multline dmath IEEEeqnarray empheq array tikzcd
"""
VERBATIM = "verbatim Verbatim lstlisting minted alltt comment filecontents"
NO_PROSE = "algorithmic tikzpicture picture pspicture circuitikz forest thebibliography CCSXML"
