"""No answer is lost when the kernel dies or the page reloads, and Jupyter never gets the coder's keys."""

import pytest
from playwright.sync_api import expect

import aljupyter as al
from benchmarks.labeling import Coder

CELL = """import aljupyter as al
al.Labeler("posts.csv", ["protest", "other"], text="text", id="id", features="words")"""


@pytest.fixture(autouse=True)
def posts_file(posts, in_a_folder_of_its_own):
    posts.to_csv("posts.csv", index=False)


def answered():
    return al.Study.open("posts.aljupyter").history["id"].tolist()


@pytest.mark.parametrize("host", ["lab", "notebook"])
def test_a_session_with_every_mishap_keeps_each_answer_once(notebook, host):
    jupyter = notebook(CELL, "kept = 1", host=host)
    jupyter.run()
    coder, cells = Coder(jupyter.widgets), jupyter.page.locator(".jp-CodeCell")
    coder.shown()
    expect(coder.root).not_to_be_focused()

    # By keyboard alone: in with Tab, out with Escape, and between them none of Jupyter's shortcuts.
    cells.first.focus()
    for _ in range(20):
        if not coder.root.evaluate("(root) => root === document.activeElement"):
            coder.press("Tab")
    given = [coder.answer("1")]
    coder.press(*"abddzxjky", "ArrowDown")
    given.append(coder.answer("2"))
    expect(cells).to_have_count(2)
    summary = jupyter.page.get_by_text("At the last count")
    expect(summary).to_contain_text("2 had been labeled")
    expect(summary).to_be_hidden()
    with jupyter.page.expect_request(lambda request: request.method == "PUT" and ".ipynb" in request.url):
        coder.press("Control+s")
    coder.press("Escape")
    assert not coder.root.evaluate("(root) => root.contains(document.activeElement)")
    coder.await_saved()

    jupyter.reload()
    given.append(coder.sit_down().answer("2"))
    coder.await_saved()

    with jupyter.dying_kernel():
        given += [coder.answer("1"), coder.answer("2")]
        expect(coder.find(".alj-alarm")).to_contain_text("2 answers not on disk yet")
    expect(jupyter.page.locator(".jp-Dialog")).to_have_count(0)
    given.append(coder.sit_down().answer("2"))
    expect(coder.find(".alj-alarm")).to_contain_text("3 answers not on disk yet")
    assert answered() == given[:3]

    jupyter.reload()
    expect(summary).to_be_visible()
    complaint = jupyter.page.get_by_text("model not found")
    expect(complaint).to_be_attached()
    expect(complaint).to_be_hidden()
    jupyter.run()
    expect(coder.find(".alj-news")).to_contain_text("Recovered 3 answers")
    given.append(coder.sit_down().answer("1"))
    coder.await_saved()
    assert answered() == given
    assert len(set(given)) == 7

    coder.press("u", "Shift+Enter")  # Runs the cell again, at once.
    expect(coder.find(".alj-notices")).to_contain_text("with 6 labels")
    coder.sit_down().press("u")
    expect(coder.find(".alj-sheet")).to_have_attribute("data-id", given[-2])


def test_voila_shows_it_and_resumes_after_a_reload(notebook):
    voila = notebook(CELL, host="voila")
    coder = Coder(voila.widgets).sit_down()
    given = [coder.answer("1"), coder.answer("2")]
    coder.await_saved()
    expect(coder.find(".alj-side canvas")).to_have_count(2)
    voila.reload()
    expect(coder.find(".alj-tally")).to_contain_text("2 labeled")
    assert answered() == given
