import html

import pytest
from markdown_it import MarkdownIt

from centrolab.reports.card import model_card


def test_the_card_states_the_scores_and_the_findings(ranked, table):
    ranking = ranked(table().assign(copy_of_y=lambda frame: frame["y"]))
    card = model_card(ranking)
    assert (
        f"| balanced_accuracy | {ranking.best.metrics['balanced_accuracy']:.3f} | 0.500 |" in card
    )
    assert "**leaking column:** Column 'copy_of_y'" in card


def test_users_text_is_not_markup(ranked, table):
    classes = ["<script>", "![x](http://a.b)", "*a* _b_ `c`", "&amp; \\"]
    shown = MarkdownIt().render(model_card(ranked(table(classes))))
    assert [name for name in classes if html.escape(name) not in shown] == []


def test_the_card_of_a_wide_table_is_short(ranked, table):
    frame = table()
    wide = frame.join(
        frame[["size"] * 300].set_axis([f"{'x' * 90}{n}" for n in range(300)], axis=1)
    )
    assert len(model_card(ranked(wide))) < 2_000


def test_there_is_no_card_without_a_winner(ranked, table):
    with pytest.raises(ValueError, match="No model finished"):
        model_card(ranked(table(), models={}))
