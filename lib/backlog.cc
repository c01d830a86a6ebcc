#include "backlog.h"

#include <algorithm>

namespace gr::amr {
namespace {

constexpr double LONGEST_WAIT_S = 0.5;
constexpr size_t MOST_FRAMES = 1024;

} // namespace

int backlog::add(std::deque<frame>& frames, double now)
{
    for (; !frames.empty(); frames.pop_front()) {
        d_signals.try_emplace(frames.front().tag.signal_id, standing{ d_turns++ });
        d_waiting.push_back({ std::move(frames.front()), now });
    }
    int shed = 0;
    for (auto oldest = d_waiting.begin(); oldest != d_waiting.end();) {
        if (now - oldest->since <= LONGEST_WAIT_S && size_t(d_waiting.end() - oldest) <= MOST_FRAMES)
            break;
        frame_tag& tag = oldest->content.tag;
        shed += tag.length > 0;
        if (tag.last && d_signals.at(tag.signal_id).is_served) {
            tag.length = 0;
            oldest++->content.samples = std::vector<gr_complex>(); // frees them
            continue;
        }
        if (tag.last)
            d_signals.erase(tag.signal_id);
        oldest = d_waiting.erase(oldest);
    }
    return shed;
}

void backlog::take(size_t count, std::deque<frame>& out)
{
    const auto signal_of = [&](const entry& waiting) -> standing& {
        return d_signals.at(waiting.content.tag.signal_id);
    };
    const auto is_sooner = [&](const entry& a, const entry& b) { return signal_of(a).turn < signal_of(b).turn; };
    for (; count && !d_waiting.empty(); count--) {
        const bool all_fit = d_waiting.size() <= count;
        const auto next = all_fit ? d_waiting.begin() : std::min_element(d_waiting.begin(), d_waiting.end(), is_sooner);
        next->content.tag.more &= all_fit; // or the rest may yet be shed
        signal_of(*next) = { d_turns++, true };
        if (next->content.tag.last)
            d_signals.erase(next->content.tag.signal_id);
        out.push_back(std::move(next->content));
        d_waiting.erase(next);
    }
}

} // namespace gr::amr
