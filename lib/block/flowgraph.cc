#include <gnuradio/amr/flowgraph.h>

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>
#include <string_view>
#include <typeinfo>

namespace gr::amr {
namespace {

// In the names of their classes: gr-soapy, gr-uhd, gr-iio, and each of gr-osmosdr's own sources. Tags cannot tell,
// since recordings replay them.
constexpr std::string_view RADIOS[] = { "soapy",
                                        "usrp_source",
                                        "iio",
                                        "airspy_source_c",
                                        "airspyhf_source_c",
                                        "bladerf_source_c",
                                        "freesrp_source_c",
                                        "hackrf_source_c",
                                        "miri_source_c",
                                        "osmosdr_src_c",
                                        "redpitaya_source_c",
                                        "rfspace_source_c",
                                        "rtl_source_c",
                                        "rtl_tcp_source_c",
                                        "sdrplay_source_c",
                                        "xtrx_source_c" };

} // namespace

bool is_fed_by_radio(const gr::block& reader)
{
    const block_detail_sptr detail = reader.detail();
    for (int input = 0; detail && input < detail->ninputs(); input++) {
        if (is_fed_by_radio(*detail->input(input)->buffer()->link()))
            return true;
    }
    const std::string_view type = typeid(reader).name();
    return std::any_of(std::begin(RADIOS), std::end(RADIOS), [&](auto name) { return type.find(name) != type.npos; });
}

int items_in_flight(const gr::block& writer, size_t item_size)
{
    const block_detail_sptr detail = writer.detail();
    if (!detail || detail->noutputs() == 0 || detail->output(0)->get_sizeof_item() != item_size)
        return 0;
    const buffer_sptr out = detail->output(0);
    int most = 0;
    for (size_t index = 0; index < out->nreaders(); index++) {
        const int farther = items_in_flight(*out->reader(index)->link(), item_size);
        const gr::thread::scoped_lock guard(*out->mutex());
        most = std::max(most, farther + out->reader(index)->items_available());
    }
    return most;
}

} // namespace gr::amr
