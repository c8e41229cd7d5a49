"""Closed classes of English words, in lower case."""

from collections import defaultdict

from nlp.english import traits

_LISTS = {
    traits.FULL_STOP: ".",
    traits.SENTENCE_END: ". .. ... .... ! !! !!! ? ?? ??? | • 。",
    traits.CLOSER: "\" ' ) ] » ! ?",
    traits.DIVIDER: ": - --",
    traits.CALL_SYMBOL: "( = == { :: < >",
    traits.FOREIGN_PARTICLE: "de del della di da du des la le van von der den bin ibn el",
    traits.HAVE: "have has had having 've 'd",
    traits.NAMED_AFTER: "disease syndrome palsy lymphoma sarcoma law theorem equation principle razor test day eve",
    traits.OF: "of",
    traits.AND: "and",
    traits.FOR: "for",
    traits.AMPERSAND: "&",
    traits.CODE_SYMBOL: "{ } {{ }} = == === < > << >> \\ \\\\ ` ``` ^ && || :: //",
    traits.LEADS_ON: """mr mrs ms messrs dr prof st mt ft gen sen rep gov rev lt col sgt capt hon vs v cf e.g i.e
        approx""",
    traits.ABBREVIATION: """inc ltd co corp bros jr sr etc al fig figs vol pp dept univ assn ave blvd rd jan feb mar
        apr jun jul aug sep sept oct nov dec""",
    traits.FUNCTION_WORD: """a an the this that these those my your his her its our their i you he she it we us they
        there and or but nor so yet if as because although though while when where why how what which who whether
        however in on at to for of with by from about after before since during into over under between through
        without per via vs is are was were 's 're 've 'll 'd 'm n't some many most all each every both no not also
        then now here""",
    traits.QUANTIFIER: """more most many much few fewer less least several other same such own only certain various
        numerous multiple additional further whole entire following above aforementioned respective different enough
        former latter previous myriad countless""",
    traits.ORDINAL: "first second third fourth fifth sixth seventh eighth ninth tenth last next past",
    traits.PRONOUN: """something anything nothing everything someone anyone everyone somebody anybody nobody everybody
        none no-one ones others yours ours theirs hers oneself else etc whatever whoever somewhere anywhere everywhere
        one al cent ibid e.g i.e vs n't a.m p.m today tonight tomorrow yesterday""",
    traits.CALENDAR: """january february march april may june july august september october november december jan feb
        mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mondays
        tuesdays wednesdays thursdays fridays saturdays sundays mon tue tues wed thu thur thurs fri am pm utc gmt est
        edt cst cdt pst pdt cet cest bst""",
    traits.TITLE: """mr mrs ms miss messrs sir madam dame dr doctor prof professor president senator sen rep governor
        gov mayor minister secretary chairman director manager chief officer ceo cto cfo vp founder co-founder head
        editor lady rev reverend captain capt gen lt col sgt judge st jr sr inc ltd llc plc corp co gmbh phd ph.d""",
    traits.UNIT: """nm kda mol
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
    traits.LINKING_PARTICIPLE: """based called named given including included following regarding concerning using
        used involving considered considering excluding according depending said titled entitled provided containing
        made taken done seen been being having got gone become required needed known located related associated""",
    traits.INSTITUTION: """bank university department ministry institute college school museum church house court city
        state states republic kingdom board council bureau office academy society gulf bay sea isle library""",
    traits.BODY: """academy act administration agency association authority board bureau center centers centre
        commission committee council department federation foundation institute ministry office organisation
        organization society""",
}

TRAITS: dict[str, int] = defaultdict(int)
for _trait, _words in _LISTS.items():
    for _word in _words.split():
        TRAITS[_word] |= _trait

_TWO_WORDS = """used car, running shoe, running water, walking tour, canned food, mashed potato, whipped cream,
    first aid, first name, first lady, first class, first person, first responder,
    first amendment, first impression, first edition, first trimester, first principle, first base, second hand,
    second language, second opinion, second trimester, second base, third party, third person, third world,
    third trimester, last name, last mile, last resort, last rite, next generation, least square, least privilege,
    same sex, same day, only child, own goal, whole grain, whole wheat, whole milk, whole food, whole life,
    whole blood, whole genome, whole number, multiple sclerosis, multiple myeloma, multiple choice,
    multiple regression, further education, past tense, past participle, above ground"""
"""Terms that keep a first word which is otherwise left out."""

_JOINED = """secretary of state, driver 's license, master 's degree, bachelor 's degree, farmer 's market,
    peace of mind, point of view, point of sale, quality of life, way of life, cost of living,
    standard of living, rule of thumb, rule of law, conflict of interest, freedom of speech, freedom of expression,
    freedom of information, word of mouth, ease of use, state of mind, state of emergency, code of conduct,
    code of ethics, power of attorney, board of director, bill of lading, letter of credit, line of credit,
    proof of concept, proof of work, proof of stake, burden of proof, statute of limitation, breach of contract,
    duty of care, cause of death, date of birth, place of birth, country of origin, centre of gravity,
    center of gravity, center of mass, speed of light, depth of field, field of view, line of sight, range of motion,
    degree of freedom, margin of error, order of magnitude, rate of return, economy of scale, division of labor,
    division of labour, balance of power, separation of power, head of state, chief of staff, prisoner of war,
    work of art, sense of humor, sense of humour, coat of arm, rite of passage, shortness of breath, loss of appetite,
    denial of service, chamber of commerce, bird of prey, cream of tartar, right of way, mode of action,
    mechanism of action, place of worship, length of stay, sense of smell, sense of taste, coefficient of variation,
    coefficient of friction, moment of inertia, angle of attack, angle of incidence, axis of rotation,
    unit of measure, certificate of deposit, certificate of authenticity, cost of capital, cost of ownership,
    balance of payment, abuse of power, court of appeal, contempt of court, rule of engagement, chain of command,
    chain of custody, vote of confidence, member of parliament, freedom of movement, freedom of religion,
    letter of intent, memorandum of understanding, statement of work, scope of work, standard of care,
    point of contact, point of entry, point of interest, leave of absence, body of water, stream of consciousness,
    figure of speech, part of speech, train of thought, school of thought, change of address, table of contents,
    theory of mind, theory of relativity, law of attraction, maid of honor, hall of fame, tug of war, sleight of hand,
    state of charge, root of trust"""
"""Where "X of Y" or "X's Y" holds together."""

TERMS = [term.split() for term in f"{_TWO_WORDS}, {_JOINED}".split(",")]
