#include "weave/weave.hpp"

namespace hopfloom {
namespace {

constexpr double edge_in_gaps = 0.4;
constexpr double safe_share = 0.45;    // of the way to the nearest edge, which may come as far to meet it
constexpr double tightest_bend = 0.8;  // a radius, in gaps
constexpr double shortest_ring = 7;    // in gaps
constexpr double momentum = 0.85;
constexpr int steps_per_mesh = 10;
constexpr int64_t most_work = 8'000'000;        // vertices times steps
constexpr int64_t most_contacts = 160'000'000;  // in a whole inflation; a tangle has hundreds for each vertex
constexpr int forecast_steps = 40;              // later, a forecast saves little and may be wrong
constexpr double steps_per_overlap = 300;       // to clear one gap; crowds that were woven had 420 or more to spend

struct Contacts {
    std::vector<Point> push;
    std::vector<double> weight, free;  // free: from a vertex's edges to the nearest edge that they do not join
    std::vector<double> ease;          // the least share of its wanted distance that any contact of a vertex has
    double worst = 0;                  // the deepest overlap, in gaps
    int64_t pairs = 0;                 // of near edges
};

Contacts find_contacts(const Rings<Point>& rings, const Relaxation& how, int64_t& budget) {
    const double gap = how.gap;
    const int count = rings.size();
    Contacts found{std::vector<Point>(count), std::vector<double>(count), std::vector<double>(count, gap),
                   std::vector<double>(count, 1)};
    std::vector<double> along(count + 1);
    for (int i = 0; i < count; ++i) along[i + 1] = along[i] + length(rings.at[rings.next[i]] - rings.at[i]);

    EdgeTree tree(rings);
    const auto near = [&](int a, int b) { return tree.box(a).near(tree.box(b), gap); };
    tree.pairs(near, [&](int i, int j) {
        if (--budget < 0) throw TooTangled();
        ++found.pairs;
        const int ends[4] = {i, rings.next[i], j, rings.next[j]};
        if (ends[1] == j || ends[3] == i) return;
        const auto [s, t, apart] = approach(rings.at[i], rings.at[ends[1]], rings.at[j], rings.at[ends[3]]);
        const double distance = length(apart);
        for (const int v : ends) found.free[v] = std::min(found.free[v], distance);

        double wanted = gap;
        if (const int ring = rings.ring[i]; ring == rings.ring[j]) {
            // Near stretches of one curve need only be as far apart as the ends of a half circle.
            const double arc = std::lerp(along[j], along[j + 1], t) - std::lerp(along[i], along[i + 1], s);
            wanted =
                std::min(gap, 0.6 * std::min(arc, along[rings.starts[ring + 1]] - along[rings.starts[ring]] - arc));
        }
        if (distance >= wanted || distance == 0) return;
        found.worst = std::max(found.worst, (wanted - distance) / gap);
        // Under tension a contact stiffens, or a knot would be pulled to a point. Without it the pushes are averaged,
        // and the nearest outweighs the rest, or they would press it shut.
        const double urgency = wanted / distance, say = how.tension > 0 ? 1 : urgency * urgency;
        const double stiffness = how.tension > 0 ? std::min(urgency, 4.0) : say;
        const double shares[4] = {1 - s, s, t - 1, -t};
        for (int k = 0; k < 4; ++k) {
            found.push[ends[k]] = found.push[ends[k]] + shares[k] * stiffness * (wanted / distance - 1) * apart;
            found.ease[ends[k]] = std::min(found.ease[ends[k]], distance / wanted);
            found.weight[ends[k]] += say * std::abs(shares[k]);
        }
    });
    return found;
}

// Splits long edges, and drops a vertex between short ones if the triangle that this cuts off is empty.
// Returns the contacts from before.
Contacts remesh(std::vector<Curve>& curves, std::vector<Point>& velocities, const Relaxation& how, int64_t& budget) {
    const Rings<Point> rings(curves);
    const Contacts contacts = find_contacts(rings, how, budget);
    const std::vector<double>& free = contacts.free;
    const double edge = edge_in_gaps * how.gap;
    std::vector<Point> kept_velocities;
    for (size_t ring = 0; ring < curves.size(); ++ring) {
        int left = int(curves[ring].size());
        curves[ring].clear();
        bool may_drop = false;
        for (int v = rings.starts[ring]; v < rings.starts[ring + 1]; ++v) {
            const Point before = rings.at[rings.previous[v]], here = rings.at[v], after = rings.at[rings.next[v]];
            const bool drop = may_drop && left > 8 && length(here - before) + length(after - here) < 1.4 * edge &&
                              length(approach(before, after, here, here).gap) < safe_share * free[v];
            may_drop = !drop;
            left -= drop;
            const int pieces = drop ? 0 : int(std::clamp(std::ceil(length(after - here) / (1.5 * edge)), 1.0, 1e6));
            for (int k = 0; k < pieces; ++k) {
                curves[ring].push_back(here + double(k) / pieces * (after - here));
                kept_velocities.push_back(velocities[v]);
            }
            if (int64_t(kept_velocities.size()) > most_work / 10) throw TooTangled();
        }
    }
    velocities = std::move(kept_velocities);
    return contacts;
}

// Returns whether anything is still too near or too sharp.
bool move(std::vector<Curve>& curves, std::vector<Point>& velocities, const Relaxation& how, int64_t& budget) {
    const Rings<Point> rings(curves);
    const Contacts contacts = find_contacts(rings, how, budget);
    // A ring with nothing through it would shrink to a point, so a short one swells from its middle.
    std::vector<Point> middles(curves.size());
    std::vector<double> swelling(curves.size(), 1);
    for (int v = 0; v < rings.size(); ++v) {
        const int ring = rings.ring[v];
        middles[ring] = middles[ring] + 1.0 / double(curves[ring].size()) * rings.at[v];
        swelling[ring] -= length(rings.at[rings.next[v]] - rings.at[v]) / (shortest_ring * how.gap);
    }

    bool unsettled = contacts.worst > 0.1;
    for (int v = 0; v < rings.size(); ++v) {
        const Point here = rings.at[v], back = rings.at[rings.previous[v]] - here, on = rings.at[rings.next[v]] - here;
        const double behind = length(back), ahead = length(on);
        const double turn = behind > 0 && ahead > 0 ? length((1 / behind) * back + (1 / ahead) * on) : 0;
        const bool sharp = turn * tightest_bend * how.gap > (behind + ahead) / 2;
        unsettled |= sharp;

        const double ease = contacts.ease[v];  // or smoothing would pull a tight spot tighter still
        const Point force = (how.tension > 0 ? how.tension : 0.3 * sharp * ease * ease) / 2 * (back + on) +
                            0.3 / std::max(1.0, contacts.weight[v]) * contacts.push[v] +
                            std::max(0.0, swelling[rings.ring[v]]) / 4 * (here - middles[rings.ring[v]]);
        Point step = (how.tension > 0 ? momentum : 0.5) * velocities[v] + force;
        for (int k = 0; k < 3; ++k) step[k] = std::clamp(here[k] + step[k], -how.room[k], how.room[k]) - here[k];
        const double most = safe_share * contacts.free[v], wanted = length(step);
        velocities[v] = wanted > most ? most / wanted * step : step;
        curves[rings.ring[v]][v - rings.starts[rings.ring[v]]] = here + velocities[v];
    }
    return unsettled;
}

}  // namespace

std::vector<Curve> relax(std::vector<Curve> curves, const Relaxation& how) {
    require(how.gap >= 0.01 && how.gap <= 1000 && how.tension >= 0 && how.tension <= 1, "relaxation out of range");
    for (const double side : how.room) require(side >= 0 && side <= max_coordinate, "room out of range");
    std::vector<Point> velocities(Rings<Point>(curves).size());
    int64_t earlier_pairs = std::numeric_limits<int64_t>::max();
    int64_t work = 0, budget = how.tension == 0 ? most_contacts : std::numeric_limits<int64_t>::max();
    for (int step = 0; step < how.steps && (work += velocities.size() + 1) < most_work; ++step) {
        if (step % steps_per_mesh == 0) {
            const Contacts contacts = remesh(curves, velocities, how, budget);
            // A crowd that is not thinning, and would outlast the budget, is given up now.
            if (step <= forecast_steps && contacts.pairs > 0.95 * earlier_pairs &&
                steps_per_overlap * contacts.worst * contacts.pairs > budget)
                throw TooTangled();
            earlier_pairs = contacts.pairs;
        }
        if (!move(curves, velocities, how, budget) && how.tension == 0) break;
    }
    return curves;
}

}  // namespace hopfloom
