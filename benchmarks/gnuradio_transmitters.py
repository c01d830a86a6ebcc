"""Transmitters from gr-digital, gr-analog and gr-dtv. Each gives complex samples, and its nominal bandwidth."""

from collections.abc import Callable
from functools import partial

import numpy as np
from program_transmitters import Transmission, speech

from gnuradio import analog, blocks, digital, dtv, gr
from gnuradio import filter as filters

Rng = np.random.Generator
SAMPLES, SKIPPED = 120_000, 20_000  # that are kept, and that interleavers and filters take to fill
TRANSPORT_PACKET, TRANSPORT_SYNC = 188, 0x47


def _played(source: gr.basic_block, *chain: gr.basic_block, skipped: int = SKIPPED, kept: int = SAMPLES) -> np.ndarray:
    graph, sink = gr.top_block(), blocks.vector_sink_c()
    graph.connect(source, *chain, blocks.head(gr.sizeof_gr_complex, skipped + kept), sink)
    graph.run()
    return np.array(sink.data()[skipped:], np.complex64)


def _bytes(rng: Rng) -> gr.basic_block:
    return blocks.vector_source_b(rng.integers(256, size=SAMPLES).tolist(), True)


def _transport_stream(rng: Rng) -> gr.basic_block:
    packets = rng.integers(256, size=(1000, TRANSPORT_PACKET))
    packets[:, 0] = TRANSPORT_SYNC
    return blocks.vector_source_b(packets.ravel().tolist(), True)


def _shaping(roll_off: float) -> gr.basic_block:
    """At two samples a symbol."""
    return filters.fft_filter_ccf(1, filters.firdes.root_raised_cosine(1, 2, 1, roll_off, 200))


def constellation(points: Callable[[], digital.constellation], rng: Rng) -> Transmission:
    sps, roll_off = int(rng.integers(3, 12)), rng.choice([0.2, 0.35, 0.5])
    modulator = digital.generic_mod(points().base(), False, sps, excess_bw=roll_off)
    return _played(_bytes(rng), modulator), (1 + roll_off) / sps


def gmsk(rng: Rng) -> Transmission:
    sps = int(rng.integers(3, 12))
    return _played(_bytes(rng), digital.gmsk_mod(sps, rng.choice([0.3, 0.35, 0.5]))), 1.2 / sps


def gfsk(rng: Rng) -> Transmission:
    sps, index = int(rng.integers(6, 16)), rng.choice([0.32, 0.7, 1, 2])
    return _played(_bytes(rng), digital.gfsk_mod(sps, np.pi * index / sps, 0.5)), (1 + index) / sps


def cpfsk(rng: Rng) -> Transmission:
    sps, index = int(rng.integers(8, 16)), rng.choice([0.8, 1, 3])
    return _played(_bytes(rng), blocks.unpack_k_bits_bb(8), analog.cpfsk_bc(index, 1, sps)), (1.2 + index) / sps


def ofdm_tx(rng: Rng) -> Transmission:
    packets = blocks.stream_to_tagged_stream(gr.sizeof_char, 1, int(rng.integers(40, 120)), "packet_length")
    return _played(_bytes(rng), packets, digital.ofdm_tx(bps_payload=int(rng.integers(1, 3)))), 53 / 64


def _sound(rng: Rng, rate: int, is_tone: bool) -> gr.basic_block:
    if is_tone:
        return analog.sig_source_f(rate, analog.GR_SIN_WAVE, rng.uniform(400, 1500), 0.8)
    return blocks.vector_source_f(speech(rng, rate).tolist(), True)


def nbfm(is_tone: bool, rng: Rng) -> Transmission:
    modulator = analog.nbfm_tx(16_000, 48_000, max_dev=5e3)
    return _played(_sound(rng, 16_000, is_tone), modulator), 14e3 / 48e3


def wfm(rng: Rng) -> Transmission:
    return _played(_sound(rng, 48_000, False), analog.wfm_tx(48_000, 480_000), kept=5 * SAMPLES), 180e3 / 480e3


def dvb_s2(modulation: dtv.dvb_constellation_t, rng: Rng) -> Transmission:
    code, roll_off = (dtv.FECFRAME_NORMAL, dtv.C3_4), rng.choice([0.2, 0.25, 0.35])
    chain = [
        dtv.dvb_bbheader_bb(dtv.STANDARD_DVBS2, *code, dtv.RO_0_20, dtv.INPUTMODE_NORMAL, dtv.INBAND_OFF, 168, 4000000),
        dtv.dvb_bbscrambler_bb(dtv.STANDARD_DVBS2, *code),
        dtv.dvb_bch_bb(dtv.STANDARD_DVBS2, *code),
        dtv.dvb_ldpc_bb(dtv.STANDARD_DVBS2, *code, dtv.MOD_OTHER),
        dtv.dvbs2_interleaver_bb(*code, modulation),
        dtv.dvbs2_modulator_bc(*code, modulation, dtv.INTERPOLATION_OFF),
        dtv.dvbs2_physical_cc(*code, modulation, dtv.PILOTS_ON, 0),
    ]
    return _played(_transport_stream(rng), *chain, _shaping(roll_off)), (1 + roll_off) / 2


def dvb_t(is_8k: bool, rng: Rng) -> Transmission:
    mode, carriers, size = (dtv.T8k, 6048, 8192) if is_8k else (dtv.T2k, 1512, 2048)
    guard, share = [(dtv.GI_1_32, 32), (dtv.GI_1_8, 8), (dtv.GI_1_4, 4)][rng.integers(3)]
    mapping = (dtv.MOD_64QAM, dtv.NH)
    chain = [
        dtv.dvbt_energy_dispersal(1),
        dtv.dvbt_reed_solomon_enc(2, 8, 0x11D, 255, 239, 8, 51, 8),
        dtv.dvbt_convolutional_interleaver(136, 12, 17),
        dtv.dvbt_inner_coder(1, carriers, *mapping, dtv.C2_3),
        dtv.dvbt_bit_inner_interleaver(carriers, *mapping, mode),
        dtv.dvbt_symbol_inner_interleaver(carriers, mode, 1),
        dtv.dvbt_map(carriers, *mapping, mode, 1),
        dtv.dvbt_reference_signals(
            gr.sizeof_gr_complex, carriers, size, *mapping, dtv.C2_3, dtv.C2_3, guard, mode, 1, 0
        ),
        digital.ofdm_cyclic_prefixer(size, size + size // share, 0, ""),
    ]
    return _played(_transport_stream(rng), *chain), 1705 / 2048


def atsc(rng: Rng) -> Transmission:
    chain = [
        dtv.atsc_pad(),
        dtv.atsc_randomizer(),
        dtv.atsc_rs_encoder(),
        dtv.atsc_interleaver(),
        dtv.atsc_trellis_encoder(),
        dtv.atsc_field_sync_mux(),
        blocks.vector_to_stream(gr.sizeof_char, 1024),
        blocks.keep_m_in_n(gr.sizeof_char, 832, 1024, 4),
        dtv.dvbs2_modulator_bc(dtv.FECFRAME_NORMAL, dtv.C1_4, dtv.MOD_8VSB, dtv.INTERPOLATION_OFF),
        blocks.rotator_cc(-np.pi / 2),
    ]
    return _played(_transport_stream(rng), *chain, _shaping(0.1152), skipped=60_000), 1.1152 / 2


def cable(order: int, rng: Rng) -> Transmission:
    kind, modulation, roll_off = {
        64: (dtv.CATV_MOD_64QAM, dtv.MOD_64QAM, 0.18),
        256: (dtv.CATV_MOD_256QAM, dtv.MOD_256QAM, 0.12),
    }[order]
    chain = [
        dtv.catv_transport_framing_enc_bb(),
        blocks.packed_to_unpacked_bb(7, gr.GR_MSB_FIRST),
        dtv.catv_reed_solomon_enc_bb(),
        blocks.stream_to_vector(gr.sizeof_char, 128),
        dtv.dvbt_convolutional_interleaver(1, 128, 4),
        dtv.catv_randomizer_bb(kind),
        dtv.catv_frame_sync_enc_bb(kind, 6),
        dtv.catv_trellis_enc_bb(kind),
        dtv.dvbs2_modulator_bc(dtv.FECFRAME_NORMAL, dtv.C1_4, modulation, dtv.INTERPOLATION_ON),
    ]
    return _played(_transport_stream(rng), *chain, _shaping(roll_off), skipped=170_000), (1 + roll_off) / 2


# Each with the labels that are right for it.
TRANSMITTERS: dict[str, tuple[Callable[[Rng], Transmission], str]] = {
    "generic_mod BPSK": (partial(constellation, digital.constellation_bpsk), "BPSK"),
    "generic_mod QPSK": (partial(constellation, digital.constellation_qpsk), "QPSK"),
    "generic_mod 8PSK": (partial(constellation, digital.constellation_8psk), "8PSK"),
    "generic_mod 16QAM": (partial(constellation, digital.constellation_16qam), "16QAM"),
    "gmsk_mod": (gmsk, "MSK"),
    "gfsk_mod": (gfsk, "2FSK"),
    "cpfsk_bc": (cpfsk, "2FSK"),
    "ofdm_tx": (ofdm_tx, "OFDM"),
    "nbfm_tx, speech": (partial(nbfm, False), "FM"),
    "nbfm_tx, tone": (partial(nbfm, True), "FM"),
    "wfm_tx": (wfm, "FM"),
    "DVB-S2 QPSK": (partial(dvb_s2, dtv.MOD_QPSK), "QPSK"),
    "DVB-S2 8PSK": (partial(dvb_s2, dtv.MOD_8PSK), "8PSK"),
    "DVB-S2 16APSK": (partial(dvb_s2, dtv.MOD_16APSK), "16APSK"),
    "DVB-S2 32APSK": (partial(dvb_s2, dtv.MOD_32APSK), "32APSK"),
    "DVB-T 2k": (partial(dvb_t, False), "OFDM"),
    "DVB-T 8k": (partial(dvb_t, True), "OFDM"),
    "ATSC": (atsc, "8VSB"),
    "cable 64QAM": (partial(cable, 64), "64QAM"),
    "cable 256QAM": (partial(cable, 256), "256QAM"),
}
