"""Closed classes of English words, in lower case."""

from collections import defaultdict

from nlp.english import traits

_LISTS = {
    traits.FULL_STOP: ".",
    traits.SENTENCE_END: ". .. ... .... ! !! !!! ? ?? ??? | • 。",
    traits.CLOSER: "\" ' ) ] » ! ?",
    traits.QUOTE: '"',
    traits.DIVIDER: ": - --",
    traits.CALL_SYMBOL: "( = == { :: < >",
    traits.ARTICLE: "a an the",
    traits.PREPOSITION: "of in on at to for with by from per between within without under against as",
    traits.PER: "per",
    traits.AS: "as",
    traits.NAMING: "called termed dubbed term",
    traits.EXPLAINS: "is are refers refer means occurs describes",
    traits.SLASH: "/",
    traits.INNER_MARK: "( ) ,",
    traits.LATIN: "vitro vivo situ silico utero priori posteriori capita facto jure hoc novo rata bono",
    traits.CONTINUES_CODE: "_ __ = == $",
    traits.ET: "et",
    traits.CLOCK: "am pm a.m p.m",
    traits.OF: "of",
    traits.AND: "and",
    traits.AMPERSAND: "&",
    traits.CODE_SYMBOL: "{ } {{ }} = == === < > << >> \\ \\\\ ` `` ``` ^ && || :: //",
    traits.LEADS_ON: """mr mrs ms messrs dr prof st mt ft gen sen rep gov rev lt col sgt capt hon vs v cf e.g i.e
        approx""",
    traits.ABBREVIATION: """inc ltd co corp bros jr sr etc et al fig figs vol pp dept univ assn ave blvd rd jan feb mar
        apr jun jul aug sep sept oct nov dec""",
    traits.FUNCTION_WORD: """a an the this that these those my your his her its our their i you he she it we us they
        there and or but nor so yet if as because although though while when where why how what which who whether
        however in on at to for of with by from about after before since during into over under between through
        without per via vs is are was were 's 're 've 'll 'd 'm n't some many most all each every both no not also
        then now here""",
    traits.QUANTIFIER: """more most many much few fewer less least several other same such own only certain various
        numerous multiple additional further whole entire following above aforementioned respective different enough
        former latter previous myriad countless""",
    traits.GRADING: """more most many much few fewer less several other such certain various numerous additional
        following aforementioned respective different enough former latter previous myriad countless entire only own""",
    traits.ORDINAL: "first second third fourth fifth sixth seventh eighth ninth tenth last next past",
    traits.PRONOUN: """something anything nothing everything someone anyone everyone somebody anybody nobody everybody
        none no-one ones others yours ours theirs hers oneself else etc whatever whoever somewhere anywhere everywhere
        one ibid e.g i.e vs n't n/a today tonight tomorrow yesterday""",
    traits.CALENDAR: """january february march april may june july august september october november december jan feb
        mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mondays
        tuesdays wednesdays thursdays fridays saturdays sundays mon tue tues wed thu thur thurs fri""",
    traits.TITLE: """mr mrs ms miss messrs sir madam dame dr doctor prof professor president senator sen rep governor
        gov mayor minister secretary chairman director manager chief officer ceo cto cfo vp founder co-founder head
        editor lady rev reverend captain capt gen lt col sgt judge st jr sr inc ltd llc plc corp co gmbh phd ph.d""",
    traits.UNIT: """nm kda mol cent
        mm cm m km mg g kg ml l oz lb lbs ft mph km/h kb mb gb tb hz khz mhz ghz w kw mw gw kwh mwh gwh v
        mah px pt ms sec secs min mins hr hrs tsp tbsp pcs rpm psi sq bn percent pct usd eur gbp x""",
    traits.MEASURE: """second seconds minute minutes hour hours day days week weeks month months year years time times
        inch inches foot feet mile miles metre metres meter meters pound pounds ounce ounces gallon gallons degree
        degrees dollar dollars euro euros star stars point points piece pieces cup cups teaspoon teaspoons tablespoon
        tablespoons gram grams hundred thousand million billion trillion %""",
    traits.QUANTITY: """lot lots plenty couple bunch number variety range array amount majority deal host handful
        dozens hundreds thousands millions billions tons ton loads bit kind kinds sort sorts rest""",
    traits.POINTER: """figures figs tables
        figure fig table page pp chapter section article step part paragraph appendix annex vol volume
        issue item note line row column example question option day week episode version rule tip no top""",
    traits.CLASSIFIER: "type stage phase class grade level tier category scope layer series omega vitamin",
    traits.AUXILIARY: """be am is are was were been being have has had having get gets got getting 's 're 've 'd
        'm""",
}

TRAITS: dict[str, int] = defaultdict(int)
for _trait, _words in _LISTS.items():
    for _word in _words.split():
        TRAITS[_word] |= _trait
