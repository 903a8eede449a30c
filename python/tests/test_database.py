import pytest

import isa_info


def test_a_processor_has_capabilities_caches_and_peaks():
    mi300x = isa_info.processor("MI300X")
    assert {"matrix-fp8", "fp8-fnuz"} <= set(mi300x.capabilities)
    assert mi300x.caches.vector_line_bytes == 128
    peaks = {(peak.kind, peak.type): peak.tflops for peak in mi300x.product.peaks}
    assert peaks["matrix", "f16"] == pytest.approx(1307.4, rel=0.01)
    assert isa_info.processor("gfx1310").capabilities is None


def test_processors_and_products_are_filtered():
    chips = isa_info.processors(family="cdna", feature="matrix-fp8")
    assert [chip.name for chip in chips] == ["gfx942", "gfx950"]
    products = isa_info.products(feature=["mfma", "matrix-fp4"])
    assert [product.name for product in products] == ["Instinct MI350X", "Instinct MI355X"]
    with pytest.raises(isa_info.BadNameError, match="matrix-bf16"):
        isa_info.processors(feature="bf16")
    with pytest.raises(isa_info.BadNameError, match="CDNA4"):
        isa_info.products(family="cdna9")


def test_capabilities_name_their_processors():
    by_name = {capability.name: capability for capability in isa_info.capabilities()}
    assert by_name["matrix-xf32"].processors == ["gfx942"]


def test_instructions_are_found_on_targets():
    result = isa_info.instruction(["v_mfma*16x16x8*xf32", "absent"], target=["MI300X", "gfx950"])
    [found] = result.instructions
    assert (found.processors, found.missing_on) == (["gfx942"], ["gfx950"])
    assert found.forms[0].matrix.cycles == 16
    assert result.unmatched == ["absent"]
