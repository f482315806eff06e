"""What the browser tests do again and again."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ddz_env.rules.deck import take_cards
from serving import eventually

expect.set_options(timeout=20_000)
# The headless shell opens a page in half the time, since it builds no window around it.
BROWSERS = ("chromium-headless-shell", "chromium", "google-chrome")
FLAGS = ["--disable-background-networking", "--disable-gpu", "--disable-software-rasterizer"]
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True}
CORNER = {"x": 8, "y": 30}  # the part of a card that its neighbour leaves uncovered
PICKED = '#hand [aria-pressed="true"]'
PAUSE_MS = 2000  # the page's pauses for effect, and before it tries again, are no longer than this
SILENCE_MS = 5000  # after so long without a message, the page gives its connection up
# It lets a test skip the page's waits. Playwright's clock cannot, since moving it ends a silence too.
TIMERS = """(() => {
    const [set, clear, pending] = [setTimeout, clearTimeout, new Map()];
    const stamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
    let skipped = 0;
    window.setTimeout = (action, ms) => {
        const id = set(() => pending.delete(id) && action(), ms);
        pending.set(id, { action, ms });
        return id;
    };
    window.clearTimeout = (id) => void (pending.delete(id), clear(id));
    window.endTimers = (shortest, longest) => [...pending]
        .filter(([id, { ms }]) => ms >= shortest && ms <= longest)
        .map(([id, { action }]) => pending.delete(id) && action()).length;
    window.takeAMoment = () => void (skipped += 1000);
    Object.defineProperty(MouseEvent.prototype, "timeStamp", { get() { return stamp.call(this) + skipped } });
})()"""
HIDDEN_PARTS = """(selector) => [...document.querySelectorAll(selector)].flatMap((element) => {
    const box = element.getBoundingClientRect();
    if (!box.width || !box.height) return [];
    const name = `${element.closest("[id]").id}: ${element.textContent || element.className}`;
    const beyond = Math.max(-box.left, -box.top, box.right - innerWidth, box.bottom - innerHeight);
    if (beyond > 1) return [`${name} is off screen`];
    // Cards overlap by design, so only a card's rank has to show.
    const spots = element.matches(".card") ? [[0.15, 0.15]] : [[0.5, 0.5], [0.2, 0.3], [0.8, 0.7]];
    const topAt = ([x, y]) => document.elementFromPoint(box.left + x * box.width, box.top + y * box.height);
    const cover = spots.map(topAt).find((top) => !element.contains(top));
    return cover === undefined ? [] : [`${name} is under ${cover?.outerHTML.slice(0, 80)}`];
})"""
SMALL_TEXT = """() => [...document.querySelectorAll("#welcome *, #table *, dialog:not(#review, #games) *")]
    .filter((each) => [...each.childNodes].some((node) => node instanceof Text && node.data.trim()))
    .filter((each) => each.checkVisibility() && parseFloat(getComputedStyle(each).fontSize) < 12)
    .map((each) => each.outerHTML)"""
# The pairs of parts that share some of the screen, and the parts whose text spills out of them.
CRAMPED = """(selector) => {
    const parts = [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const spills = (each) => each.matches("button") && each.scrollWidth > each.clientWidth;
    return parts.flatMap((one, at) => parts.slice(0, at)
        .filter((other) => meet(one.getBoundingClientRect(), other.getBoundingClientRect()))
        .map((other) => `${one.textContent} meets ${other.textContent}`)
        .concat(spills(one) ? one.textContent : []));
}"""
# The selects that are narrower than their longest choice needs.
CUT_OFF = """() => [...document.querySelectorAll(":is(#settings, #setup) select")].filter((select) => {
    if (!select.checkVisibility()) return false;
    const natural = select.parentNode.appendChild(select.cloneNode(true));
    Object.assign(natural.style, { position: "fixed", width: "auto", minWidth: 0, maxWidth: "none" });
    const needed = natural.offsetWidth;
    natural.remove();
    return needed > select.offsetWidth;
}).map((select) => select.name)"""
TABLE = """#table :is(button, .clock, .name, .badge), .shown :is(.card, p, .bubble),
    .scores span, .counter b, .pile strong"""


@contextmanager
def running_browser():
    """DDZ_BROWSER, or the first of `BROWSERS` that is on the PATH."""
    path = os.environ.get("DDZ_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("no browser found")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


def take_a_moment(page):
    """The next click comes too late to be the second of a double tap."""
    page.evaluate("takeAMoment()")


def press(page, label):
    take_a_moment(page)
    page.get_by_role("button", name=label, exact=True).locator("visible=true").last.click()


def skip_pauses_until(page, condition):
    """End each of the page's pauses at once, until the condition holds."""

    def holds():
        page.evaluate(f"endTimers(0, {PAUSE_MS})")
        return condition()

    eventually(holds, 90)


def skip_to_the_ending(page):
    skip_pauses_until(page, page.locator("#ending").is_visible)


def reconnect(page):
    """Wait for the page to say that it is offline, and then to come back."""
    expect(page.locator("#toast")).to_contain_text("Reconnecting")
    skip_pauses_until(page, page.locator("#toast").is_hidden)


def end_silence(page):
    """The page stops waiting for a server that it no longer hears."""
    assert page.evaluate(f"endTimers({SILENCE_MS}, {SILENCE_MS})")


def table_of(page, server):
    return server.lobby.tables[eventually(lambda: page.evaluate("location.hash")).lstrip("#")]


def become_landlord(page, server):
    press(page, "Play now")
    expect(page.locator("#bottom .back")).to_have_count(3)
    press(page, "Bid 3")
    expect(page.locator("#hand .card")).to_have_count(20)
    return table_of(page, server)


def start(host, *guests):
    for page in (host, *guests):
        press(page, "Start")
    press(host, "Bid 3")


def play_out(*pages):
    for page in pages:
        press(page, "Auto-play")
    for page in pages:
        skip_to_the_ending(page)


def cards(page, selector="#hand .card"):
    return page.locator(selector).evaluate_all("cards => cards.map(card => Number(card.dataset.card))")


def pick(page, ranks):
    for card in take_cards(ranks, cards(page)):
        page.click(f'#hand [data-card="{card}"]', position=CORNER)


def open_file(page, path):
    press(page, "My games")
    with page.expect_file_chooser() as chooser:
        press(page, "Open a record file")
    chooser.value.set_files(path)


def assert_in_plain_sight(page, selector, scene):
    if folder := os.environ.get("DDZ_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{scene}-{page.viewport_size['width']}.png"))
    faults = page.evaluate(HIDDEN_PARTS, selector) + page.evaluate(SMALL_TEXT)
    assert page.locator(selector).count() and not faults, f"{scene} at {page.viewport_size}: {faults}"


def at_each_size(page, sizes):
    """Resize the page to each size in turn, and then back."""
    before = page.viewport_size
    for width, height in sizes:
        _resize(page, {"width": width, "height": height})
        yield
    _resize(page, before)


def _resize(page, size):
    if size != page.viewport_size:
        page.set_viewport_size(size)
        page.evaluate("new Promise(requestAnimationFrame)")  # the hand is laid out again as the phone turns
