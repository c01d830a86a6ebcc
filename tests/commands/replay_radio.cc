// A SoapySDR driver that plays a cf32 file over and over: driver=replay,file=PATH.
#include <SoapySDR/Device.hpp>
#include <SoapySDR/Formats.hpp>
#include <SoapySDR/Registry.hpp>

#include <complex>
#include <fstream>

namespace {

using SoapySDR::Kwargs;
using Names = std::vector<std::string>;

class replay : public SoapySDR::Device
{
public:
    explicit replay(const Kwargs& args) : d_file(args.at("file"), std::ios::binary) {}

    size_t getNumChannels(int direction) const override { return direction == SOAPY_SDR_RX; }
    Names getStreamFormats(int, size_t) const override { return { SOAPY_SDR_CF32 }; }
    SoapySDR::Stream* setupStream(int, const std::string&, const std::vector<size_t>&, const Kwargs&) override
    {
        return reinterpret_cast<SoapySDR::Stream*>(this);
    }
    int readStream(SoapySDR::Stream*, void* const* buffers, size_t count, int&, long long&, long) override
    {
        if (d_file.peek() == EOF)
            d_file.clear(), d_file.seekg(0);
        d_file.read(static_cast<char*>(buffers[0]), count * sizeof(std::complex<float>));
        return d_file.gcount() / sizeof(std::complex<float>);
    }

    void setSampleRate(int, size_t, double rate) override { d_rate = rate; }
    double getSampleRate(int, size_t) const override { return d_rate; }
    SoapySDR::RangeList getSampleRateRange(int, size_t) const override { return { { 1e5, 3e6 } }; }
    Names listFrequencies(int, size_t) const override { return { "RF" }; }
    void setFrequency(int, size_t, const std::string&, double frequency, const Kwargs&) override
    {
        d_frequency = frequency;
    }
    double getFrequency(int, size_t, const std::string&) const override { return d_frequency; }
    SoapySDR::RangeList getFrequencyRange(int, size_t, const std::string&) const override { return { { 1e6, 2e9 } }; }

private:
    std::ifstream d_file;
    double d_rate = 0, d_frequency = 0;
};

const SoapySDR::Registry registered(
    "replay", [](const Kwargs& args) { return SoapySDR::KwargsList(args.count("file"), args); },
    [](const Kwargs& args) -> SoapySDR::Device* { return new replay(args); }, SOAPY_SDR_ABI_VERSION);

} // namespace
