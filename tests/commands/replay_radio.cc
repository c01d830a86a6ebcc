// A SoapySDR driver that plays a cf32 file over and over, in real time: driver=replay,file=PATH.
//
//   at=HZ        the file is on the air only there; elsewhere the radio hears silence
//   lag=N        samples that still come from the old frequency after a retune
//   overflow=N   reports one overflow after so many samples
//   channels=N   the file is on the last of them, and the others are silent
//   clock=HZ     its only rates are that divided by a whole number, as on a USRP
//   stage=NAME   of its gain, in place of LNA
//   unplug=N     fails for good after so many samples
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Formats.hpp>
#include <SoapySDR/Registry.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <complex>
#include <fstream>
#include <thread>

namespace {

using SoapySDR::Kwargs;
using Names = std::vector<std::string>;
using Sample = std::complex<float>;

class replay : public SoapySDR::Device
{
public:
    explicit replay(const Kwargs& args) : d_args(args), d_file(args.at("file"), std::ios::binary) {}

    size_t getNumChannels(int direction) const override
    {
        return direction == SOAPY_SDR_RX ? option("channels", 1) : 0;
    }
    Names getStreamFormats(int, size_t) const override { return { SOAPY_SDR_CF32 }; }
    size_t getStreamMTU(SoapySDR::Stream*) const override { return 10000; }
    SoapySDR::Stream* setupStream(int, const std::string&, const std::vector<size_t>& channels, const Kwargs&) override
    {
        d_opened = channels.size();
        return reinterpret_cast<SoapySDR::Stream*>(this);
    }
    int readStream(SoapySDR::Stream*, void* const* buffers, size_t count, int&, long long&, long) override
    {
        std::this_thread::sleep_for(std::chrono::duration<double>(count / d_rate));
        if (d_played >= option("unplug", INFINITY))
            return SOAPY_SDR_STREAM_ERROR;
        if (d_played >= option("overflow", INFINITY) && d_args.erase("overflow"))
            return SOAPY_SDR_OVERFLOW;
        if (d_file.peek() == EOF)
            d_file.clear(), d_file.seekg(0);
        count =
            d_file.read(static_cast<char*>(buffers[d_opened - 1]), count * sizeof(Sample)).gcount() / sizeof(Sample);
        if (d_played == 0 || d_played >= d_retuned + option("lag", 0))
            d_heard = d_frequency;
        for (size_t channel = 0; channel < d_opened; ++channel)
            if (d_heard != option("at", d_heard) || channel + 1 < option("channels", 1))
                std::fill_n(static_cast<Sample*>(buffers[channel]), count, Sample());
        d_played += count;
        return count;
    }

    void setSampleRate(int, size_t, double rate) override { d_rate = rate; }
    double getSampleRate(int, size_t) const override { return d_rate; }
    SoapySDR::RangeList getSampleRateRange(int, size_t) const override
    {
        SoapySDR::RangeList rates;
        for (int divisor = 512; d_args.count("clock") && divisor; --divisor)
            rates.emplace_back(option("clock", 0) / divisor, option("clock", 0) / divisor);
        return rates.empty() ? SoapySDR::RangeList{ { 1e5, 3e6 } } : rates;
    }
    Names listFrequencies(int, size_t) const override { return { "RF" }; }
    void setFrequency(int, size_t, const std::string&, double frequency, const Kwargs&) override
    {
        d_retuned = d_played.load();
        d_frequency = frequency;
    }
    double getFrequency(int, size_t, const std::string&) const override { return d_frequency; }
    SoapySDR::RangeList getFrequencyRange(int, size_t, const std::string&) const override { return { { 1e6, 2e9 } }; }
    Names listAntennas(int, size_t) const override { return { "A", "B" }; }
    void setAntenna(int, size_t, const std::string& name) override { d_antenna = name; }
    std::string getAntenna(int, size_t) const override { return d_antenna; }
    Names listGains(int, size_t) const override { return { d_args.count("stage") ? d_args.at("stage") : "LNA" }; }
    SoapySDR::Range getGainRange(int, size_t, const std::string&) const override { return { 0, 40 }; }
    void setGain(int, size_t, const std::string&, double gain) override { d_gain = gain; }
    double getGain(int, size_t, const std::string&) const override { return d_gain; }

private:
    double option(const std::string& name, double otherwise) const
    {
        return d_args.count(name) ? std::stod(d_args.at(name)) : otherwise;
    }

    Kwargs d_args;
    std::ifstream d_file;
    size_t d_opened = 1;
    std::string d_antenna = "A";
    double d_rate = 0, d_gain = 0, d_heard = 0;
    std::atomic<double> d_frequency = 0;
    std::atomic<size_t> d_played = 0, d_retuned = 0;
};

const SoapySDR::Registry registered(
    "replay", [](const Kwargs& args) { return SoapySDR::KwargsList(args.count("file"), args); },
    [](const Kwargs& args) -> SoapySDR::Device* { return new replay(args); }, SOAPY_SDR_ABI_VERSION);

} // namespace
