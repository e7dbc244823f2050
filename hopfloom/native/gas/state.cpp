#include "gas/state.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace hopfloom::gas {
namespace {

int block_of(int plane) { return plane == first_plane(block::phase) ? int{block::phase} : plane / channels; }

template <class Visit>
void for_each_block(unsigned held, Visit visit) {
    for (; held; held &= held - 1) visit(__builtin_ctz(held));
}

}  // namespace

State::State(const Grid& grid, int lanes)
    : layout(grid, lanes),
      edited(layout.layers),
      held_(size_t(layout.layers) * layout.tiles),
      memory_(held_.size() * lanes * plane_count) {
    for (int b = 0; b < block::count; ++b) starts_[b] = memory_.data() + held_.size() * lanes * first_plane(b);
}

void State::check(std::span<const int> planes, const Selection& sites) const {
    require(std::ranges::all_of(planes, [](int p) { return p >= 0 && p < plane_count; }), "no such plane");
    const auto in_box = [all = layout.grid.nodes()](NodeId node) { return node >= 0 && node < all; };
    require(!sites || std::ranges::all_of(*sites, in_box), "no such node");
}

template <class Visit>
void State::for_each_run(const Selection& sites, Visit visit) const {
    const size_t all = count(sites);
    for (size_t index = 0; index < all;) {
        const NodeId node = sites ? (*sites)[index] : NodeId(index);
        const int place = node % layout.area, lane = place % layout.lanes;
        const int most = std::min(layout.lanes - lane, layout.area - place);
        int length = sites ? 1 : most;
        while (length < most && index + length < all && (*sites)[index + length] == node + length) ++length;
        visit(size_t(node / layout.area) * layout.tiles + place / layout.lanes, lane, length, index);
        index += length;
    }
}

void State::read(std::span<const int> planes, const Selection& sites, uint8_t* values) const {
    check(planes, sites);
    for (const int plane : planes) {
        const int b = block_of(plane), offset = (plane - first_plane(b)) * layout.lanes;
        std::fill_n(values, count(sites), 0);
        for_each_run(sites, [&](size_t tile, int lane, int length, size_t index) {
            if (held_[tile] & bit(b)) std::copy_n(at(b, tile) + offset + lane, length, values + index);
        });
        values += count(sites);
    }
}

void State::write(std::span<const int> planes, const Selection& sites, std::span<const uint8_t> values) {
    check(planes, sites);
    const size_t all = count(sites);
    require(values.size() == planes.size() * all, "the values do not match the planes and the nodes");
    for_each_run(sites, [&](size_t tile, int lane, int length, size_t index) {
        edited[tile / layout.tiles] = true;
        for (size_t k = 0; k < planes.size(); ++k) {
            const int plane = planes[k], b = block_of(plane);
            const uint8_t* const from = values.data() + k * all + index;
            const int sum = std::accumulate(from, from + length, 0);
            if (!sum && !(held_[tile] & bit(b))) continue;
            uint8_t* const to = at(b, tile) + (plane - first_plane(b)) * layout.lanes + lane;
            totals[plane] += sum - (held_[tile] & bit(b) ? std::accumulate(to, to + length, 0) : 0);
            std::copy_n(from, length, to);
            held_[tile] |= bit(b);
        }
    });
}

void State::combine(std::span<const int8_t> weights, const Selection& sites, int32_t* sums) const {
    check({}, sites);
    for (size_t k = 0; k < weights.size() / plane_count; ++k, sums += count(sites)) {
        const int8_t* const weight = weights.data() + k * plane_count;
        std::fill_n(sums, count(sites), 0);
        for_each_run(sites, [&](size_t tile, int lane, int length, size_t index) {
            int32_t* __restrict const to = sums + index;
            for_each_block(held_[tile], [&](int b) {
                for (int p = 0; p < planes_in(b); ++p) {
                    const uint8_t* __restrict const from = at(b, tile) + p * layout.lanes + lane;
                    if (const int16_t w = weight[first_plane(b) + p])
                        for (int l = 0; l < length; ++l) to[l] += int16_t(w * from[l]);
                }
            });
        });
    }
}

std::vector<std::array<int32_t, 3>> State::sample(std::span<const int8_t> weights, int64_t tick, int most) const {
    int64_t quanta = 1;
    for (int p = 0; p < first_plane(block::scalars); ++p) quanta += weights[p] ? totals[p] : 0;
    const uint32_t chance = uint32_t(std::clamp<int64_t>((int64_t{most} << 23) / quanta, 0, 1 << 23));
    const auto label = [](const int* v) { return 0x9E3779B1u * v[0] + 0x85EBCA77u * v[1] + 0xC2B2AE3Du * v[2]; };

    std::vector<std::array<int32_t, 3>> chosen;
    for_each_run({}, [&](size_t tile, int, int length, size_t first) {
        const unsigned held = held_[tile] & (bit(block::scalars) - 1);
        uint32_t labels[max_lanes];
        for (int l = 0; held && l < length; ++l) labels[l] = label(layout.grid.site(NodeId(first + l)).data());
        for_each_block(held, [&](int b) {
            for (int c = 0, plane = first_plane(b); c < channels; ++c, ++plane) {
                if (!weights[plane]) continue;
                const uint8_t* const counts = at(b, tile) + c * layout.lanes;
                const uint32_t flight = 0x27D4EB2Fu * plane - uint32_t(tick) * label(velocity[c]);
                // Few rows hold a chosen packet, and these loops without branches rule out most.
                uint8_t fullest = 0;
                for (int l = 0; l < length; ++l) fullest = std::max(fullest, counts[l]);
                const auto hash = [&](int l) {
                    return ((labels[l] + flight) ^ (labels[l] + flight) >> 15) * 0x7FEB352Du;
                };
                int hopeful = 0;
                for (int l = 0; fullest && l < length; ++l) hopeful |= hash(l) >> 9 < fullest * chance;
                for (int l = 0; hopeful && l < length; ++l)
                    if (hash(l) >> 9 < counts[l] * chance)
                        chosen.push_back({int32_t(first + l), plane, int32_t(hash(l) * 0x846CA68Bu >> 8)});
            }
        });
    });
    return chosen;
}

Snapshot State::snapshot() const {
    Snapshot snapshot{layout.grid.size, layout.lanes, {}, {}, {}, totals};
    size_t planes = 0;
    for (const Blocks held : held_) for_each_block(held, [&](int b) { planes += planes_in(b); });
    snapshot.values.reserve(planes * layout.lanes);
    for (size_t tile = 0; tile < held_.size(); ++tile) {
        if (!held_[tile]) continue;
        snapshot.tiles.push_back(uint32_t(tile)), snapshot.held.push_back(held_[tile]);
        for_each_block(held_[tile],
                       [&](int b) { snapshot.values.insert(snapshot.values.end(), at(b, tile), at(b, tile + 1)); });
    }
    return snapshot;
}

void State::restore(const Snapshot& snapshot) {
    require(snapshot.size == layout.grid.size && snapshot.lanes == layout.lanes, "the snapshot is of another box");
    const uint8_t* from = snapshot.values.data();
    for (size_t tile = 0, k = 0; tile < held_.size(); ++tile) {
        const Blocks held = k < snapshot.tiles.size() && snapshot.tiles[k] == tile ? snapshot.held[k++] : 0;
        for_each_block(held_[tile] & ~held, [&](int b) { std::fill(at(b, tile), at(b, tile + 1), 0); });
        for_each_block(held, [&](int b) {
            const size_t bytes = size_t(planes_in(b)) * layout.lanes;
            std::memcpy(at(b, tile), from, bytes);
            from += bytes;
        });
        held_[tile] = held;
    }
    totals = snapshot.totals;
    std::ranges::fill(edited, true);
}

LayerJob State::job(int layer) {
    const size_t first = size_t(layer) * layout.tiles;
    LayerJob job{};
    job.tiles = layout.tiles, job.row = layout.row, job.first_site = uint32_t(layer) * layout.area;
    for (int b = 0; b < block::count; ++b) job.blocks[b] = at(b, first);
    job.held = held_.data() + first, job.marks = layout.marks(layer), job.stride = layout.stride;
    return job;
}

}  // namespace hopfloom::gas
