"""The page as people use it. Expected figures come from the command's other outputs."""

import json
import re
import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect

BUILD = ["library.so", "troubled.hipfb", "triton.hsaco", "agprs.co"]
ROWS = "#rows [role=row]"


def column(page, heading):
    headings = page.locator("#headings button").all_text_contents()
    cells = page.locator(f"{ROWS} > :nth-child({headings.index(heading) + 1})")
    return cells.all_text_contents()


def numbers(page, heading):
    found = (re.search(r"[\d,]+", text) for text in column(page, heading))
    return [match and int(match[0].replace(",", "")) for match in found]


def expect_shown(page, shown, of):
    expect(page.locator("#shown")).to_have_text(f"{shown:,} of {of:,}")


def test_rows_and_summary_have_the_commands_figures(report, records):
    page, kernels = report(*BUILD), records(*BUILD)
    fields = {"Waves": "waves_per_simd", "SGPRs": "sgpr_count", "Code": "code_bytes"}
    shown = zip(column(page, "Target"), *(numbers(page, name) for name in fields))
    listed = ((k["target"], *(k[field] for field in fields.values())) for k in kernels)
    assert Counter(shown) == Counter(listed)
    assert column(page, "Kernel")[0] == "spills"
    for target, count in Counter(kernel["target"] for kernel in kernels).items():
        row = page.locator(f"tr[data-target='{target}']")
        expect(row.locator("td").first).to_have_text(str(count))


def test_headings_sort_both_ways_with_unknown_figures_last(report, records):
    page = report(*BUILD)
    first = column(page, "Kernel")
    agprs = [kernel["agpr_count"] for kernel in records(*BUILD)]
    known = sorted(count for count in agprs if count is not None)
    unknown = [None] * agprs.count(None)
    heading = page.get_by_role("button", name="AGPRs")
    for expected in (known[::-1], known):
        heading.click()
        assert numbers(page, "AGPRs") == expected + unknown
    heading.click()
    assert column(page, "Kernel") == first
    page.locator("#headings [value=name]").click()
    assert column(page, "Kernel") == sorted(first, key=str.lower)


def test_search_and_filters_narrow_together(report):
    page = report("library.so", "troubled.hipfb")
    search = page.get_by_role("searchbox")
    search.fill("  TRANSPOSE  double ")
    assert column(page, "Kernel") == ["transpose<double, 64>"] * 2
    page.locator("[name=target]").select_option("gfx90a")
    assert column(page, "Waves") == ["2/8"]
    page.locator("[name=limit]").select_option("VGPRs")
    expect_shown(page, 0, 12)
    page.get_by_role("button", name="Clear").click()
    expect_shown(page, 12, 12)
    search.fill("*troubled.hipfb*")
    expect_shown(page, 4, 12)
    page.locator("[name=only]").select_option("scratch")
    assert column(page, "Kernel") == ["spills", "private_array"]


def test_summaries_lead_to_their_kernels(report):
    page = report(*BUILD)
    page.locator("tr[data-target=gfx90a] [data-filter='waves=5']").click()
    assert column(page, "Kernel") == ["heat::stencil"]
    page.locator(".legend [data-limit='wave slots']").click()
    assert set(column(page, "Limited by")) == {"wave slots"}
    rule = page.locator("details", has=page.get_by_text("vgpr-spill", exact=True))
    rule.locator("summary").click()
    rule.get_by_role("link").click()
    assert column(page, "Kernel") == ["spills"]
    page.keyboard.press("Enter")
    expect(page.locator(".remarks")).to_contain_text("vgpr-spill")


def test_a_kernel_opens_to_its_advice_and_curves(report):
    page = report("library.so", "--target", "gfx90a", "--kernel", "heat::stencil")
    page.locator(ROWS).click()
    dialog = page.get_by_role("dialog")
    # 512 registers hold 5 waves of 88 and 6 of 80.
    expect(dialog).to_contain_text("5 of 8 waves per SIMD (62.5%), limited by VGPRs")
    expect(dialog).to_contain_text("4 fewer VGPRs give 6 waves")
    places = ["84: 5 waves", "0: 5 waves", "256: 5 waves"]
    expect(dialog.locator(".place")).to_have_text(places)
    on_curve = """marker => marker.parentNode.querySelector('.curve').isPointInStroke(
        new DOMPoint(marker.cx.baseVal.value, marker.cy.baseVal.value))"""
    markers = dialog.locator(".marker").all()
    assert [marker.evaluate(on_curve) for marker in markers] == [True] * 3
    page.reload()
    expect(dialog).to_contain_text("heat::stencil")


def test_a_launch_that_cannot_run_says_what_fits(report):
    page = report("v5.co", "--dynamic-lds", "64k")
    page.locator("#tiles [data-filter='waves=0']").click()
    page.keyboard.press("Enter")
    expect(page.locator(".result")).to_contain_text("cannot launch")
    expect(page.get_by_role("dialog")).to_contain_text("use at most 64 KiB of LDS")


def test_the_keyboard_alone_reaches_a_kernel(report):
    page = report(*BUILD)
    press, title = page.keyboard.press, page.locator("#kernel-name")
    press("/")
    page.keyboard.type("transpose")
    press("Enter")
    names = column(page, "Kernel")
    press("End")
    press("ArrowUp")
    press("Enter")
    expect(title).to_have_text(names[-2])
    press("ArrowLeft")
    expect(title).to_have_text(names[-3])
    press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("grid")).to_be_focused()
    press("Tab")
    press("Enter")
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Kernel")


def test_changes_are_listed_and_open_their_kernel(report, isa_info, fixtures, tmp_path):
    old, build = tmp_path / "old.baseline", tmp_path / "build"
    build.mkdir()
    shutil.copy(fixtures / "stencil-before.hipfb", build / "stencil.hipfb")
    shutil.copy(fixtures / "v5.co", build / "other.co")
    isa_info("baseline", build, "-o", old)
    shutil.copy(fixtures / "stencil-after.hipfb", build / "stencil.hipfb")
    shutil.copy(fixtures / "triton.hsaco", build / "other.co")
    page = report(build, "--baseline", old)
    changes = page.locator("#change-list")
    verdicts = ["worse", "worse", "added", "removed"]
    expect(changes.locator(".badge")).to_have_text(verdicts)
    page.get_by_role("button", name="2 worse").click()
    expect(changes.locator("li")).to_have_count(2)
    changes.get_by_role("link", name="gfx90a").click()
    expect(page.locator(".result")).to_contain_text("3 of 8 waves")
    expect(page.locator(".remarks")).to_contain_text("waves 5 → 3")


@pytest.mark.parametrize("markup", ["</script><img src=x>", "<!--<script>\"'&lt;"])
def test_markup_stays_text(report, records, isa_info, fixtures, tmp_path, markup):
    name = records("plain.hipfb", "--kernel", "transpose<double*")[0]["name"]
    odd = markup.ljust(len(name), "_")
    assert len(odd) == len(name)
    build, old = tmp_path / "<img src=y>", tmp_path / "<img>"
    original = (fixtures / "plain.hipfb").read_bytes()
    build.write_bytes(original.replace(name.encode(), odd.encode()))
    isa_info("baseline", "plain.hipfb", "-o", old)
    page = report(build, "--baseline", old, "--min-waves", "4", "--title", markup)
    assert column(page, "Kernel")[:2] == [odd, odd]
    expect(page.locator("h1")).to_have_text(markup)
    expect(page.locator("#findings")).to_contain_text(odd)
    expect(page.locator("#change-list")).to_contain_text(odd)
    page.locator(ROWS).first.click()
    expect(page.locator("#kernel-name")).to_have_text(odd)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)


def test_an_unknown_processor_opens_without_curves(report, fixtures, tmp_path):
    code = bytearray((fixtures / "v5.co").read_bytes())
    code[48] = 0xFE
    (tmp_path / "new.co").write_bytes(code)
    page = report(tmp_path / "new.co", "absent.so", code=2)
    expect(page.locator("#problems")).to_contain_text("absent.so")
    assert numbers(page, "Waves") == [None]
    page.locator(ROWS).click()
    expect(page.locator(".result")).to_contain_text("unknown")
    expect(page.locator("figure")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_colours_follow_the_system_until_switched(report, scheme):
    page = report("v5.co", color_scheme=scheme)

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return all(int(part) < 64 for part in re.findall(r"\d+", colour))

    assert is_dark() == (scheme == "dark")
    page.get_by_role("button", name="Light / dark").click()
    assert is_dark() == (scheme == "light")


def test_a_narrow_window_does_not_scroll_sideways(report):
    page = report(*BUILD, viewport={"width": 360, "height": 700})
    fits = "element => element.scrollWidth <= element.clientWidth"
    page.locator("summary").first.click()
    assert page.locator("html").evaluate(fits)
    page.locator(f"{ROWS} code").first.click()
    assert page.get_by_role("dialog").evaluate(fits)


def test_summary_and_findings_need_no_script(report):
    page = report(*BUILD, java_script_enabled=False)
    expect(page.locator("tr[data-target=gfx906]")).to_be_visible()
    expect(page.locator("summary", has_text="vgpr-spill")).to_be_visible()
    expect(page.locator("#needs-script")).to_be_visible()


@pytest.mark.parametrize("name", ["rocsparse", "cupy7", "aiter"])
def test_a_real_library(report, records, isa_info, corpus, tmp_path, name):
    page, kernels = report(corpus / name), records(corpus / name)
    total = len(kernels)
    assert (tmp_path / "report.html").stat().st_size < 15_000_000
    expect_shown(page, total, total)

    page.get_by_role("button", name="Code", exact=True).click()
    sizes = [k["code_bytes"] for k in kernels if k["code_bytes"] is not None]
    assert numbers(page, "Code")[0] == max(sizes)
    page.get_by_role("grid").press("End")
    selected = page.locator("[aria-selected=true]")
    expect(selected).to_have_attribute("aria-rowindex", str(total + 1))
    expect(selected).to_be_in_viewport()
    assert page.locator(ROWS).count() < 100

    symbol = kernels[total // 2]["name"].lower()
    page.get_by_role("searchbox").fill(symbol)
    matches = sum(symbol in f"{k['name']} {k['file']}".lower() for k in kernels)
    expect_shown(page, matches, total)
    page.get_by_role("button", name="Clear").click()
    page.locator("[name=only]").select_option("spills")
    expect_shown(page, sum(bool(k["vgpr_spills"]) for k in kernels), total)

    lint = isa_info("lint", corpus / name, "--warn", "all", "--format", "json")
    page = report(corpus / name, "--warn", "all")
    warnings = re.fullmatch(r".*: ([\d,]+) warnings", json.loads(lint)["summary"])[1]
    expect(page.locator("#tiles [href='#findings']")).to_have_text(warnings)
