"""Files of sites and of devices, and what holds for every table."""

import io
from math import cos, radians

import pandas as pd
import pytest

import hetlab
from hetlab.ns3_scenarios.config.files import opening
from hetlab.ns3_scenarios.world.world import World

CLEAN = "tier,x_m,y_m,name\nmacro,0,0,Hill\npico,210.5,-80.25,Café\n"
ROWS = [("macro", 0, 0, "Hill", None), ("pico", 210.5, -80.25, "Café", None)]
EXPORT = """\
GSM,240,1,100,7,0,18.0500,59.3300,900,4,1,1400000000,1500000000,0
LTE,240,1,100,25601,0,18.0600,59.3300,900,3,1,1400000000,1500000000,0
LTE,240,1,100,25602,0,18.0640,59.3340,900,1,1,1400000000,1500000000,0
LTE,240,1,100,25857,0,18.0700,59.3400,900,9,1,1400000000,1500000000,0
LTE,240,7,200,51201,0,18.0650,59.3350,900,9,1,1400000000,1500000000,0
LTE,240,1,300,76801,0,11.9700,57.7000,900,9,1,1400000000,1500000000,0
"""
EXPORT_HEADER = (
    "radio,mcc,net,area,cell,unit,lon,lat,range,samples,changeable,created,updated,averageSignal\n"
)
STOCKHOLM = {"files.area_deg": [59.3, 18.0, 59.4, 18.1]}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        ("cells.csv.gz", CLEAN),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "tier;x_m;y_m;name\nmacro;0;0;Hill\npico;210,5;-80,25;Café\n",
        "sep=;\nTier;X (m);Y (m);Name\nMACRO;0;0;Hill\nPico;210,5;-80,25;Café\n;;;\n",
        "name\ty_m\tnote\tx_m\ttier\nHill\t0\t\t0\tmacro\n\nCafé\t-80.25\tnew\t210.5\tpico",
        "Sites, spring survey,,\n\n" + CLEAN,
        "The x and y of our sites\n" + CLEAN + "# the end\n",
        'tier, x_m, y_m, name\nmacro, 0, 0, "Hill"\npico, "210.5", -80.25, Café\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(from_files, text):
    assert [row[:5] for row in from_files(cells=text).cells] == ROWS


def test_parquet_reads_like_csv(from_files):
    parquet = pd.read_csv(io.StringIO(CLEAN)).to_parquet()
    assert [row[:5] for row in from_files(cells=("c.parquet", parquet)).cells] == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tier,x_m\nmacro,0\n", "line 1: the header has no column y_m"),
        ("tier,x_m,y_m\n", "no rows"),
        ("x_m,y_m,X (m)\n0,0,0\n", "two columns named x_m"),
        ("tier,x_m,y_m\nmacro,0,0\nfemto,5,5\n", "line 3: tier is 'femto'"),
        ("tier,x_m,y_m\nmacro,nan,0\n", "line 2: x_m is 'nan'"),
        ("tier,x_m,y_m\nmacro,,0\n", "line 2: x_m is empty"),
        ("tier,x_m,y_m\nmacro,10,5,3,5\n", "line 2: 5 values under a header of 3"),
        ('tier,x_m,y_m\nmacro,"1,200",0\n', "x_m is '1,200'.*decimals or thousands"),
        ("x_m;y_m\n1.200;5,5\n", "x_m is '1.200'.*decimals or thousands"),
        ('x_m,y_m\n"1,200.5",0\n', "x_m is '1,200.5'.*no thousands separator"),
        ("x_m,y_m\n1 200,0\n", "x_m is '1 200'"),
        ("tier,x_m,y_m,tx_power_dbm\nmacro,0,0,460\n", "line 2: tx_power_dbm is '460'"),
        ("tier,x_m,y_m\nmacro,1,2\npico,1,2\n", "both stand at"),
        ("x,y,azimuth\n0,0,0\n0,0,360\n", "point the same way"),
        ("lat,lon\n118.1,40\n", "lat is '118.1'"),
        ("x,y\n-0.1276,51.5072\n-0.1411,51.5101\n", "look like degrees"),
        ("x,y,carrier_mhz\n0,0,800\n300,0,2600\n", "has 800 and 2600 MHz, but hetlab has one"),
        (CLEAN.encode("cp1252"), r"line 3: not UTF-8.*CSV UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (("c.xlsx", b"PK\x03\x04..."), r"unknown file format \(zip archive or Excel\)"),
        (("c.geojson", '{"type": "FeatureCollection"}'), r"unknown file format \(JSON\)"),
        (EXPORT.replace("GSM", "LTE", 1) + "4G" + EXPORT[3:], "line 7: radio is '4G'"),
        ("\n", "is empty"),
        (("c.dat", "1 2 3\n"), "unknown file format"),
        (("c.parquet", b"PAR1 cut short"), "cannot read"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(from_files, text, message):
    with pytest.raises(hetlab.InputError, match=message):
        from_files(cells=text)


@pytest.mark.parametrize(
    ("key", "heading"),
    [
        *(
            ("cells", it)
            for it in ("power", "EIRP", "Tx (W)", "Direction", "e-tilt", "Height (ft)")
        ),
        *(("cells", it) for it in ("EARFCN", "Band", "bandwidth", "Gain (dBi)")),
        *(("devices", it) for it in ("Rate (Mbps)", "speed_kmh", "height_m")),
    ],
)
def test_a_column_that_would_matter_is_refused_by_name_or_left_out_aloud(from_files, key, heading):
    file = {key: f"x_m,y_m,{heading},owner\n0,0,7,me\n"}
    with pytest.raises(hetlab.InputError) as refusal:
        from_files(**file)
    assert f"the column '{heading}'" in str(refusal.value)
    (note,) = from_files({"files.ignore_columns": [heading]}, **file).notes
    assert note.endswith(f"left out the columns {heading}, owner")


def test_a_sector_list_gives_its_powers_antennas_and_carrier(from_files):
    scenario = from_files(
        cells="Cell,X,Y,Azimuth (°),Tilt,Height (m),Tx (dBm),Frequency (MHz)\n"
        "A1,0,0,40,6,28,43,1800\nA2,0,0,160,8,28,40,1800\n"
    )
    assert scenario.cells[1] == ("macro", 0, 0, "A2", 40, 160, 8, 28)
    assert (scenario.radio.carrier_mhz, scenario.notes) == (1800, [])


@pytest.mark.parametrize(("lat", "lon"), [(0.5, 32.5), (60.0, 10.7), (-16.8, 179.995)])
def test_degrees_become_metres_east_and_north(from_files, lat, lon):
    east = (lon + 0.01 + 180) % 360 - 180
    scenario = from_files(
        cells=f"latitude,longitude\n{lat},{lon}\n{lat},{east}\n",
        devices=f"lat,lng\n{lat + 0.01},{lon}\n",
    )
    first, second, device = (complex(it.x_m, it.y_m) for it in (*scenario.cells, *scenario.devices))
    # The series for the length of a degree on WGS 84.
    per_lon_m = 111_412.84 * cos(radians(lat)) - 93.5 * cos(radians(3 * lat))
    per_lat_m = 111_132.92 - 559.82 * cos(radians(2 * lat))
    assert second - first == pytest.approx(per_lon_m / 100, abs=0.3)
    assert device - first == pytest.approx(1j * per_lat_m / 100, abs=0.3)
    assert scenario.tiers == ["macro", "macro"]


def test_degrees_and_metres_mix_only_with_an_origin(from_files):
    files = {"cells": "lat,lon\n52.52,13.405\n", "devices": "x,y\n100,0\n"}
    with pytest.raises(hetlab.InputError, match=r"is in degrees, but .* is in metres"):
        from_files(**files)
    assert from_files({"files.origin_deg": [52.52, 13.405]}, **files).cells[0][1:3] == (0, 0)


@pytest.mark.parametrize(("cells", "notes"), [(CLEAN, 1), ("lat,lon\n52.52,13.405\n", 0)])
def test_an_origin_without_degrees_is_noted(from_files, cells, notes):
    scenario = from_files({"files.origin_deg": [52.52, 13.405]}, cells=cells)
    assert sum("origin_deg has no effect" in note for note in scenario.notes) == notes


def test_one_site_and_one_device_in_degrees_are_not_taken_for_metres(from_files):
    with pytest.raises(hetlab.InputError, match="look like degrees"):
        from_files(cells="x,y\n13.405,52.52\n", devices="x,y\n13.407,52.521\n")


@pytest.mark.parametrize("file", [("240.csv.gz", EXPORT), EXPORT_HEADER + EXPORT])
def test_an_opencellid_export_gives_one_operators_lte_sites_in_an_area(from_files, file):
    with pytest.raises(hetlab.InputError, match=r'"240-1" \(3 cells\), "240-7" \(1 cells\)'):
        from_files(STOCKHOLM, cells=file)
    # Cells 25601 and 25602 are eNB 100's, and weigh 3 to 1.
    chosen = STOCKHOLM | {"files.operator": "240-01", "files.origin_deg": [59.331, 18.061]}
    cells = from_files(chosen, cells=file).cells
    assert [row.name for row in cells] == ["eNB 100", "eNB 101"]
    assert cells[0][1:3] == (0, 0)
    with pytest.raises(hetlab.InputError, match="no LTE cell inside"):
        from_files({"files.area_deg": [1, 1, 2, 2]}, cells=file)


def test_a_devices_file_gives_classes_and_rates(from_files):
    camera = {"classes.camera": {"kind": "m2m", "rate_kbps": 60}}
    text = "x_m,y_m,class,rate_kbps\n50,0,Camera,\n60,0,camera,90\n70,0,h2h,300\n"
    scenario = from_files(camera, devices=text)
    assert scenario.kinds == ["m2m", "m2m", "h2h"]
    assert World(scenario, 1).devices.rate_bps.tolist() == [60e3, 90e3, 300e3]
    with pytest.raises(hetlab.InputError, match="unknown class 'camera'"):
        from_files(devices=text)
    with pytest.raises(hetlab.InputError, match="of the kind h2h, but its class camera"):
        from_files(camera, devices="x,y,kind,class\n0,0,h2h,camera\n")


def test_a_devices_own_uplink_rate_meets_the_limit_of_ns3(from_files):
    with pytest.raises(hetlab.InputError, match="a device's rate_kbps is 5000, but on ns-3"):
        hetlab.run(from_files(devices="x,y,kind,rate_kbps\n50,0,m2m,5000\n"))


def test_a_run_lists_the_columns_that_it_left_out(from_files):
    scenario = from_files(cells="x,y,owner\n0,0,me\n")
    result = hetlab.run(scenario, "max-rsrp", "flow", overrides={"duration_s": 1, "warmup_s": 0})
    assert [note.split(": ")[1] for note in result.manifest["notes"]] == [
        "left out the columns owner"
    ]


def test_limits_count_the_unpacked_file(from_files, monkeypatch):
    text = "x,y\n" + "".join(f"{50 * row},0\n" for row in range(1001))
    with pytest.raises(hetlab.InputError, match=r"1,001 cells; the limit is 1,000.*area_deg"):
        from_files(cells=text)
    monkeypatch.setattr(opening, "MAX_BYTES", 50_000)
    with pytest.raises(hetlab.InputError, match="larger than the limit"):
        from_files(cells=("c.csv.gz", "x,y\n" + " " * 10**5))


def test_an_edited_file_is_read_again(from_files):
    places = [from_files(cells=f"x,y\n{x},0\n").cells[0].x_m for x in (10, 20)]
    assert places == [10, 20]
