#include <numeric>

#include "field/kernel.hpp"
#include "stories/stories.hpp"

namespace hopfloom {
namespace {

constexpr double smallest_parcel = 0.02;  // quanta
constexpr int digit_bits = 11;            // of the radix sort

}  // namespace

void Parcels::claim(std::span<const NodeId> nodes, std::span<const int> causes, std::span<const int> amounts) {
    require(causes.size() == nodes.size() && amounts.size() == nodes.size(), "each node needs a cause and an amount");
    require(std::ranges::is_sorted(nodes), "the nodes must be in order");
    require(nodes.empty() || (nodes.front() >= 0 && nodes.back() < grid_.nodes()), "no such node");
    std::vector<Parcel> all;
    auto old = parcels_.begin();
    for (size_t k = 0; k < nodes.size(); ++k) {
        for (; old != parcels_.end() && old->node <= nodes[k]; ++old)
            if (old->node < nodes[k]) all.push_back(*old);
        all.push_back({nodes[k], causes[k], double(amounts[k])});
    }
    all.insert(all.end(), old, parcels_.end());
    parcels_ = std::move(all);
}

void Parcels::send(const Matter& matter, double flow_cap, double deadlock) {
    const size_t count = matter.nodes.size();
    require(matter.quanta.size() == count && matter.buffer.size() == count && matter.spin.size() == count,
            "each node needs its registers");
    const auto occupancy = [&](size_t k) { return matter.quanta[k] + matter.buffer[k]; };
    std::vector<NodeId> deadlocked;
    for (size_t k = 0; k < count; ++k)
        if (occupancy(k) > deadlock) deadlocked.push_back(matter.nodes[k]);

    std::vector<Parcel> moved, here;
    moved.reserve(parcels_.size());
    const auto add = [&](const Parcel& parcel) {
        if (parcel.node != no_node && parcel.amount >= smallest_parcel) moved.push_back(parcel);
    };
    congested_.clear();
    auto next = parcels_.begin();
    for (size_t k = 0; k < count; ++k) {
        const NodeId node = matter.nodes[k];
        double claimed = 0;
        for (here.clear(); next != parcels_.end() && next->node <= node; ++next) {
            if (next->node < node) continue;  // its node is empty now
            claimed += next->amount;
            const auto alike = std::ranges::find(here, next->cause, &Parcel::cause);
            if (alike == here.end()) here.push_back(*next);
            else alike->amount += next->amount;
        }
        if (here.empty() || claimed <= 0 || !occupancy(k)) continue;

        const Site site = grid_.site(node);
        const int spin = matter.spin[k];
        const NodeId target = neighbour(site, spin);
        const bool stays = target == no_node ? !grid_.is_port(spin) || grid_.boundary == Boundary::wall
                                             : std::ranges::binary_search(deadlocked, target);
        const double sent = stays ? 0 : std::clamp<double>(flow_cap, 0, matter.quanta[k]) / occupancy(k);
        for (const Parcel& parcel : here) {
            const double amount = parcel.amount * std::min(1.0, occupancy(k) / claimed);
            if (occupancy(k) > flow_cap) congested_.push_back({node, parcel.cause, amount});
            if (spin == burst) {
                for (int port = 1; port <= grid_.degree(); ++port)
                    add({neighbour(site, port), parcel.cause, amount / grid_.degree(), node});
            } else {
                add({node, parcel.cause, amount * (1 - sent)});
                add({target, parcel.cause, amount * sent, node});
            }
        }
    }
    parcels_ = std::move(moved);
    sort();
}

std::map<int, double> Parcels::suspects(std::span<const NodeId> turned, std::vector<NodeId> strand) const {
    std::vector<NodeId> around;
    for (const NodeId node : turned) {
        require(node >= 0 && node < grid_.nodes(), "no such node");
        around.push_back(node);
        for (int port = 1; port <= grid_.degree(); ++port) around.push_back(neighbour(grid_.site(node), port));
    }
    std::ranges::sort(around);
    around.erase(std::unique(around.begin(), around.end()), around.end());
    std::ranges::sort(strand);

    std::map<int, double> amounts;
    const auto gather = [&](const std::vector<Parcel>& parcels, std::span<const NodeId> nodes, auto is_wanted) {
        for (const NodeId node : nodes)
            for (const Parcel& parcel : std::ranges::equal_range(parcels, node, {}, &Parcel::node))
                if (is_wanted(parcel)) amounts[parcel.cause] += parcel.amount;
    };
    const auto any = [](const Parcel&) { return true; };
    gather(parcels_, turned, [&](const Parcel& parcel) {
        return parcel.sender != no_node && !std::ranges::binary_search(strand, parcel.sender);
    });
    gather(congested_, around, any);
    if (amounts.empty()) gather(parcels_, around, any);
    return amounts;
}

// The node that a spin aims at, or none if it is no port or points out of the box.
NodeId Parcels::neighbour(Site site, int spin) const {
    if (!grid_.is_port(spin)) return no_node;
    site = site + grid_.ports[spin - 1];
    if (grid_.contains(site)) return grid_.node(site);
    return grid_.boundary == Boundary::periodic ? grid_.node(grid_.wrapped(site)) : no_node;
}

// By node. Foam has a parcel on nearly every node, and a radix sort keeps that linear.
void Parcels::sort() {
    constexpr int digits = 1 << digit_bits;
    std::vector<Parcel> sorted(parcels_.size());
    for (int shift = 0; int64_t{grid_.nodes()} >> shift; shift += digit_bits) {
        std::array<size_t, digits + 1> starts{};
        for (const Parcel& parcel : parcels_) ++starts[(parcel.node >> shift) % digits + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const Parcel& parcel : parcels_) sorted[starts[(parcel.node >> shift) % digits]++] = parcel;
        parcels_.swap(sorted);
    }
}

}  // namespace hopfloom
