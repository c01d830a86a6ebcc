#include <gnuradio/amr/conversion.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

namespace gr::amr {

conversion conversion_before(const gr::block& reader)
{
    const buffer_sptr between = reader.detail()->input(0)->buffer();
    const block_sptr writer = between->link();
    const block_detail_sptr detail = writer->detail();
    if (!detail || !detail->ninputs())
        return {};
    conversion done = conversion_before(*writer);
    const auto is = [name = writer->name()](const char* kind) { return name.find(kind) != name.npos; };
    // Blocks that make vectors or leave out stretches change the rate of items, not of samples.
    if (between->get_sizeof_item() == sizeof(gr_complex) && detail->input(0)->get_sizeof_item() == sizeof(gr_complex) &&
        !is("keep_m_in_n"))
        done.rate_factor *= writer->relative_rate();
    done.is_shifted |= is("xlating") || is("rotator") || is("pfb_channelizer") || is("pfb_decimator") ||
                       (is("multiply") && detail->ninputs() > 1);
    return done;
}

} // namespace gr::amr
