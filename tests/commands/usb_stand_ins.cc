// Stand-ins for librtlsdr, libhackrf and libairspy, to preload under their real SoapySDR drivers.
//
// Each radio hears one transmitter in real time. The environment describes it:
//   AIR_FILE       its cf32 samples, played over and over at the radio's rate
//   AIR_FREQUENCY  where it is, in Hz
//   AIR_PPM        how fast the radio's oscillator runs
//   AIR_LOG        a file that gets a line "name value" for each setting that reaches the radio
#include <algorithm>
#include <atomic>
#include <chrono>
#include <complex>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <functional>
#include <random>
#include <thread>
#include <vector>

namespace {

using Sample = std::complex<float>;
constexpr int TRANSFER = 65536; // samples

std::atomic<double> frequency, rate;
std::atomic<bool> is_streaming;
std::thread streamer;
int handle; // its address stands for the device

int logged(const char* name, double value)
{
    std::ofstream(std::getenv("AIR_LOG"), std::ios::app) << name << ' ' << std::fixed << value << '\n';
    return 0;
}

int opened(void** device) { return *device = &handle, 0; }
int tuned(double hertz) { return logged("frequency", frequency = hertz); }
int clocked(double hertz) { return logged("rate", rate = hertz); }

void stream(const std::function<void(std::vector<Sample>&)>& deliver)
{
    std::ifstream file(std::getenv("AIR_FILE"), std::ios::binary);
    std::vector<Sample> sent, heard(TRANSFER);
    for (Sample sample; file.read(reinterpret_cast<char*>(&sample), sizeof sample);)
        sent.push_back(sample);
    const double clock = 1 + 1e-6 * std::atof(std::getenv("AIR_PPM")), at = std::atof(std::getenv("AIR_FREQUENCY"));
    std::minstd_rand random;
    const auto hiss = [&] { return 0.1f * (random() / float(random.max()) - 0.5f); };
    std::complex<double> phase = 1;
    for (size_t played = 0; is_streaming;) {
        const double offset = (at - frequency * clock) / (rate * clock);
        const auto due = std::chrono::steady_clock::now() + std::chrono::duration<double>(TRANSFER / rate);
        const auto turn = std::polar(1.0, 2 * M_PI * offset);
        for (Sample& sample : heard) {
            sample = { hiss(), hiss() };
            if (std::abs(offset) < 0.5)
                sample += sent[played++ % sent.size()] * Sample(phase *= turn);
        }
        std::this_thread::sleep_until(due);
        deliver(heard);
    }
}

std::vector<uint8_t> as_bytes(const std::vector<Sample>& samples, float zero)
{
    std::vector<uint8_t> bytes;
    for (Sample sample : samples)
        for (float value : { sample.real(), sample.imag() })
            bytes.push_back(std::lround(std::clamp(value, -1.f, 1.f) * 127 + zero));
    return bytes;
}

int started(std::function<void(std::vector<Sample>&)> deliver)
{
    is_streaming = true;
    streamer = std::thread(stream, deliver);
    return 0;
}

int stopped()
{
    is_streaming = false;
    if (streamer.joinable())
        streamer.join();
    return 0;
}

} // namespace

#define SETTING(name, type)                                                                                            \
    int name(void*, type value) { return logged(#name, value); }
#define IGNORED(name)                                                                                                  \
    int name() { return 0; }

extern "C" {

uint32_t rtlsdr_get_device_count() { return 1; }
const char* rtlsdr_get_device_name() { return "stand-in"; }
int rtlsdr_get_device_usb_strings(uint32_t, char* maker, char* product, char* serial)
{
    for (char* text : { maker, product, serial })
        std::strcpy(text, "1");
    return 0;
}
int rtlsdr_open(void** device) { return opened(device); }
int rtlsdr_get_tuner_type() { return 5; } // R820T
int rtlsdr_get_tuner_gains(void*, int* tenths)
{
    if (tenths)
        tenths[0] = 0, tenths[1] = 496;
    return 2;
}
int rtlsdr_set_center_freq(void*, uint32_t hertz) { return tuned(hertz); }
uint32_t rtlsdr_get_center_freq() { return frequency; }
int rtlsdr_set_sample_rate(void*, uint32_t hertz) { return clocked(hertz); }
uint32_t rtlsdr_get_sample_rate() { return rate; }
int rtlsdr_read_async(void*, void (*callback)(uint8_t*, uint32_t, void*), void* context)
{
    is_streaming = true;
    stream([&](auto& heard) { callback(as_bytes(heard, 127.4).data(), 2 * TRANSFER, context); });
    return 0;
}
int rtlsdr_cancel_async() { return stopped(); }
SETTING(rtlsdr_set_tuner_gain_mode, int)
SETTING(rtlsdr_set_tuner_gain, int)
SETTING(rtlsdr_set_direct_sampling, int)
SETTING(rtlsdr_set_freq_correction, int)
IGNORED(rtlsdr_get_index_by_serial)
IGNORED(rtlsdr_get_freq_correction)
IGNORED(rtlsdr_get_tuner_gain)
IGNORED(rtlsdr_set_tuner_bandwidth)
IGNORED(rtlsdr_reset_buffer)
IGNORED(rtlsdr_close)

struct hackrf_list {
    const char** serials;
    int *boards, *indices, count;
};
struct hackrf_transfer {
    void* device;
    uint8_t* buffer;
    int length, valid_length;
    void *rx_context, *tx_context;
};
hackrf_list* hackrf_device_list()
{
    static const char* serial = "0";
    static hackrf_list list{ &serial, &handle, &handle, 1 };
    return &list;
}
int hackrf_device_list_open(void*, int, void** device) { return opened(device); }
int hackrf_open_by_serial(const char*, void** device) { return opened(device); }
int hackrf_board_id_read(void*, uint8_t* board) { return *board = 2, 0; }
int hackrf_version_string_read(void*, char* version) { return *version = 0; }
int hackrf_board_partid_serialno_read(void*, uint32_t* numbers) { return std::fill_n(numbers, 6, 0), 0; }
int hackrf_set_freq(void*, uint64_t hertz) { return tuned(hertz); }
int hackrf_set_sample_rate(void*, double hertz) { return clocked(hertz); }
int hackrf_start_rx(void* device, int (*callback)(hackrf_transfer*), void* context)
{
    return started([=, waiting = std::vector<uint8_t>()](auto& heard) mutable {
        const auto bytes = as_bytes(heard, 0);
        waiting.insert(waiting.end(), bytes.begin(), bytes.end());
        if (waiting.size() == 4 * TRANSFER) { // the driver takes every transfer to be of this size
            hackrf_transfer transfer{ device, waiting.data(), 4 * TRANSFER, 4 * TRANSFER, context, nullptr };
            callback(&transfer);
            waiting.clear();
        }
    });
}
int hackrf_stop_rx() { return stopped(); }
int hackrf_is_streaming() { return is_streaming; }
SETTING(hackrf_set_amp_enable, uint8_t)
SETTING(hackrf_set_lna_gain, uint32_t)
SETTING(hackrf_set_vga_gain, uint32_t)
IGNORED(hackrf_set_baseband_filter_bandwidth)
IGNORED(hackrf_device_list_free)
IGNORED(hackrf_init)
IGNORED(hackrf_close)
IGNORED(hackrf_exit)

struct airspy_transfer {
    void *device, *context, *samples;
    int count;
    uint64_t dropped;
    int type;
};
int airspy_list_devices(uint64_t* serials) { return *serials = 1; }
int airspy_open(void** device) { return opened(device); }
int airspy_open_sn(void** device) { return opened(device); }
int airspy_get_samplerates(void*, uint32_t* rates, uint32_t count)
{
    if (count)
        rates[0] = 10'000'000, rates[1] = 2'500'000;
    else
        rates[0] = 2;
    return 0;
}
int airspy_set_freq(void*, uint32_t hertz) { return tuned(hertz); }
int airspy_set_samplerate(void*, uint32_t hertz) { return clocked(hertz); }
int airspy_start_rx(void* device, int (*callback)(airspy_transfer*), void* context)
{
    return started([=](auto& heard) {
        airspy_transfer transfer{ device, context, heard.data(), TRANSFER, 0, 0 };
        callback(&transfer);
    });
}
int airspy_stop_rx() { return stopped(); }
int airspy_is_streaming() { return is_streaming; }
SETTING(airspy_set_lna_agc, uint8_t)
SETTING(airspy_set_mixer_agc, uint8_t)
SETTING(airspy_set_lna_gain, uint8_t)
SETTING(airspy_set_mixer_gain, uint8_t)
SETTING(airspy_set_vga_gain, uint8_t)
IGNORED(airspy_set_sample_type)
IGNORED(airspy_close)
}
