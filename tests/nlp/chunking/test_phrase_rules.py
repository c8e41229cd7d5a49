"""The grammar's rules on ready-made tags, so that no test here depends on the tagger."""

from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.texts import Texts
from nlp.chunking import candidates
from nlp.chunking.phrases import chunks_of, spans
from nlp.names import uses
from nlp.tagging import engines, penn, tokenizer
from nlp.tagging.vocabulary import Vocabulary

ENGINE = SimpleNamespace(vocabulary=Vocabulary(None))


def as_tagged(sentence):
    """Read one sentence of `word_TAG` pairs. A `+` before a word means that no space leads it."""
    text, starts, ends, tags = "", [], [], []
    for word, _, tag in (pair.rpartition("_") for pair in sentence.split()):
        text += "" if word.startswith("+") else " "
        starts.append(len(text))
        text += word.removeprefix("+")
        ends.append(len(text))
        tags.append(penn.NUMBERS[tag])
    tokens = tokenizer.Tokens(np.array(starts), np.array(ends), np.eye(1, len(tags), dtype=np.uint8)[0])
    words = ENGINE.vocabulary.words(Texts.of([text]).data, tokens.starts, tokens.ends)
    tagged = engines.tagged(tokens, words, np.array(tags, np.uint8))
    return text, tagged, chunks_of(Texts.of([text]).data, tagged, ENGINE, uses.capital_places(tagged), None, Counter())


def written(text, tagged, chunks):
    return [text[start:end] for start, end in zip(*spans(tagged, chunks), strict=True)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        # First words
        ("we_PRP need_VBP more_JJR light_NN", ["light"]),
        ("he_PRP spent_VBD his_PRP$ whole_JJ life_NN here_RB", ["life"]),
        ("she_PRP gave_VBD first_JJ aid_NN", ["first aid"]),
        ("we_PRP block_VBP third_JJ party_NN cookies_NNS", ["third party cookies"]),
        ("we_PRP met_VBD Al_NNP Smith_NNP there_RB", ["Al Smith"]),
        ("we_PRP passed_VBD Three_CD Mile_NNP Island_NNP by_RP", ["Three Mile Island"]),
        ("Two_CD Danes_NNPS came_VBD in_RP", ["Danes"]),
        ("add_VB a_DT NOT_RB NULL_JJ check_NN", ["NOT NULL check"]),
        ("add_VB an_DT ORDER_NN BY_IN clause_NN", ["ORDER BY clause"]),
        ("write_VB a_DT while_IN loop_NN", ["while loop"]),
        ("this_DT is_VBZ NOT_RB good_JJ news_NN", ["good news"]),
        ("we_PRP ran_VBD in_IN vitro_FW trials_NNS", ["in vitro trials"]),
        # Participles
        ("open_VB a_DT named_VBN pipe_NN", ["named pipe"]),
        ("they_PRP sell_VBP used_VBN cars_NNS", ["used cars"]),
        ("they_PRP used_VBD cars_NNS", ["cars"]),
        ("they_PRP have_VBP used_VBN cars_NNS", ["cars"]),
        ("it_PRP works_VBZ ,_, including_VBG sound_NN", ["sound"]),
        ("our_PRP$ accounts_NNS payable_JJ rose_VBD", ["accounts payable"]),
        # Nouns in a row
        ("a_DT college_NN sports_NNS club_NN", ["college sports club"]),
        ("a_DT few_JJ college_NN sports_NNS clubs_NNS", ["college sports clubs"]),
        # Quotes
        ("read_VB the_DT \"_`` +Depends_VBZ +\"_'' field_NN", ['"Depends" field']),
        ("call_VB \"_`` +exit_NN +\"_'' moments_NNS later_RB", ["exit", "moments"]),
        # Slashes
        ("a_DT master_NN +/_SYM +replica_NN pair_NN", ["master/replica pair"]),
        ("the_DT on_IN +/_SYM +off_RP switch_NN", ["on/off switch"]),
        ("for_IN red_JJ +/_SYM +green_JJ +/_SYM +blue_JJ lamps_NNS", ["red/green/blue lamps"]),
        ("for_IN cats_NNS +/_SYM +dogs_NNS", ["cats", "dogs"]),
        ("for_IN battery_NN life_NN +/_SYM +screen_NN size_NN", ["battery life", "screen size"]),
        ("for_IN tea_NN /_SYM coffee_NN cups_NNS", ["tea", "coffee cups"]),
        ("on_IN OS_NNP +/_SYM +VS_NNP", ["OS/VS"]),
        ("for_IN Smith_NNP +/_SYM +Jones_NNP", ["Smith", "Jones"]),
        # Chemicals and foreign words
        ("add_VB lead_NN +(_-LRB- +IV_NNP +)_-RRB- acetate_NN", ["lead(IV) acetate"]),
        ("add_VB 1_CD +,_, +2-dichloroethane_NN", ["1,2-dichloroethane"]),
        ("it_PRP is_VBZ our_PRP$ modus_FW vivendi_FW here_RB", ["modus vivendi"]),
        ("Duis_NNP aute_FW irure_FW dolor_FW in_IN velit_NN esse_FW", []),
        # "Of" and possessives
        ("the_DT theory_NN of_IN evolution_NN", ["theory of evolution"]),
        ("their_PRP$ points_NNS of_IN view_NN", ["points of view"]),
        ("the_DT colour_NN of_IN paint_NN", ["colour", "paint"]),
        ("a_DT lot_NN of_IN paint_NN", ["paint"]),
        ("by_IN Ohm_NNP +'s_POS law_NN", ["Ohm's law"]),
        ("in_IN Ohm_NNP +'s_POS house_NN", ["Ohm", "house"]),
        # Numbers, dates, titles and citations
        ("the_DT IL-8_CD gene_NN", ["IL-8 gene"]),
        ("a_DT type_NN I_PRP error_NN", ["type I error"]),
        ("at_IN 3_CD pm_NN EST_NNP or_CC 10:30_CD UTC_NNP", []),
        ("keys_NNS in_IN a_DT BST_NNP", ["keys", "BST"]),
        ("ten_CD per_IN cent_NN", []),
        ("our_PRP$ CEO_NNP has_VBZ a_DT PhD_NN", ["CEO", "PhD"]),
        ("thank_VB you_PRP ,_, Sir_NNP", []),
        ("as_IN Moreau_NNP et_NNP al_NNP showed_VBD", ["Moreau"]),
    ],
)
def test_rules(sentence, expected):
    assert written(*as_tagged(sentence)) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("the_DT cost_NN of_IN carry_NN", ["cost of carry"]),
        ("the_DT neck_NN of_IN the_DT femur_NN", ["neck of the femur"]),
        ("the_DT fifth_JJ decile_NN", ["fifth decile"]),
        ("we_PRP came_VBD last_JJ year_NN", []),
        ("for_IN several_JJ deciles_NNS", []),
        ("it_PRP is_VBZ diminishing_VBG marginal_JJ yield_NN", []),
        ("a_DT zinc_NN binding_VBG site_NN", ["zinc binding site"]),
        ("barriers_NNS to_IN exit_NN", ["barriers to exit"]),
        ("spoons_NNS without_IN handles_NNS", []),
        ("spoons_NNS and_CC forks_NNS", []),
        ("in_IN Tenon_NNP +'s_POS sheath_NN", ["Tenon's sheath"]),
        ("a_DT higher_JJR cost_NN of_IN carry_NN", ["higher cost of carry", "cost of carry"]),
        ("a_DT fully_RB charged_VBN cell_NN", ["fully charged cell"]),
        ("the_DT estate_NN and_CC gift_NN tax_NN", ["estate and gift tax"]),
        ("it_PRP makes_VBZ keratin_NN 5_CD", ["keratin 5"]),
    ],
)
def test_candidates(sentence, expected):
    text, tagged, chunks = as_tagged(sentence)
    found, tentative = candidates.added(tagged, ENGINE.vocabulary.stems, chunks)
    assert written(text, tagged, found[tentative]) == expected


PAIRS = """the_DT of_IN first_JJ aid_NN rising_VBG used_VBN cars_NNS 's_POS +/_SYM +dog_NN Ohm_NNP law_NN 5_CD to_IN
    `_`` <_SYM +>_SYM {_SYM }_SYM =_SYM NOT_RB vitro_FW et_NNP al_NNP point_NN view_NN ,_, +(_-LRB-
    +II_NNP +)_-RRB- +,_, +N-oxide_NN"""


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PAIRS.split()), min_size=1, max_size=12))
def test_phrases_never_overlap_and_each_candidate_extends_one(pairs):
    _, tagged, chunks = as_tagged(" ".join(pairs))
    assert all(left[1] <= right[0] for left, right in pairwise(chunks))
    found, tentative = candidates.added(tagged, ENGINE.vocabulary.stems, chunks)
    assert found[~tentative].tolist() == chunks.tolist()
    assert found[:, 0].tolist() == sorted(found[:, 0])
    for first, end in found[tentative]:
        assert 0 <= first < end <= len(pairs)
        assert any(first <= inner[0] and inner[1] <= end and inner[1] - inner[0] < end - first for inner in chunks)
