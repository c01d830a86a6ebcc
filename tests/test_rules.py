import pytest

from gnuradio.amr.errors import AmrError
from gnuradio.amr.rules import Rule

RESULT = {"label": "2FSK", "frequency": 433.93e6, "bandwidth": 40e3, "snr_db": 12.0, "symbol_rate": 4810.0}
RESULT |= {"signal_id": 100, "final": True, "details": {"deviation": 2400.0, "line_code": "Manchester"}}


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("", True),
        ("label=OOK|2FSK,snr_db>10,frequency>433M", True),
        (" label = ook | 2fsk , snr_db >= 12 ", True),
        ("label=OOK|2FSK,snr_db>12", False),
        ("label!=OOK|2FSK", False),
        ("label!=carrier,label!=unknown", True),
        ("frequency=433.92M", True),
        ("frequency=433.9M", False),
        ("frequency!=100M|433.9M:434MHz", False),
        ("symbol_rate=4.8k", True),
        ("symbol_rate=4700", False),
        ("symbol_rate=null", False),
        ("signal_id=101", False),
        ("snr_db<-3", False),
        ("final=true", True),
        ("deviation>2k,line_code=manchester,tones=null", True),
        ("roll_off<1", False),
        ("label=__import__('os').getcwd()", False),
    ],
)
def test_what_a_rule_selects(rule, holds):
    assert Rule(rule)(RESULT) is holds


def test_null_is_neither_above_nor_below_nor_equal_to_a_number():
    rules = ["symbol_rate>0", "symbol_rate<1G", "symbol_rate=0", "symbol_rate!=0", "symbol_rate=null|9600"]
    assert [Rule(rule)({**RESULT, "symbol_rate": None}) for rule in rules] == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("snr>10", "no key 'snr'.*snr_db"),
        ("label=OOK,2FSK", r"'2FSK' is not KEY=VALUE.*\|"),
        ("label=", "is not KEY=VALUE"),
        ("label>FM", "not a number"),
        ("snr_db>loud", "'loud'"),
        ("snr_db=nan", "'nan'"),
        ("final=yes", "true or false"),
        (None, "a rule is text"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(rule, message):
    with pytest.raises(AmrError, match=message):
        Rule(rule)
