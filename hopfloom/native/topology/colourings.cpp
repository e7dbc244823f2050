// Counts quandle colourings. A few arcs, the seeds, take every colour in turn, and the crossings decide the rest.
#include "topology/diagrams.hpp"

namespace hopfloom {
namespace {

constexpr size_t most_coloured = 40;         // crossings
constexpr int64_t most_trials = 20'000'000;  // colours given to seeds

using Table = std::vector<std::vector<int>>;

// The arcs at a crossing, such that the colour of `to` is quandle[over][from].
struct Relation {
    int over, from, to;
};

// What a crossing is used for, once the colour of its upper arc is known.
struct Step {
    enum { forward, backward, check } kind;
    Relation arcs;
};

struct Plan {
    std::vector<bool> known, used;  // arcs, and crossings
    std::vector<int> seeds;
    std::vector<std::vector<Step>> steps;  // that follow each seed

    size_t used_count() const { return std::ranges::count(used, true); }

    Plan with_seed(int seed, const std::vector<Relation>& relations) const {
        Plan plan = *this;
        plan.known[seed] = true;
        plan.seeds.push_back(seed);
        auto& added = plan.steps.emplace_back();
        for (size_t before = -1; before != added.size();) {
            before = added.size();
            for (size_t c = 0; c < relations.size(); ++c) {
                const auto [over, from, to] = relations[c];
                if (plan.used[c] || !plan.known[over] || !(plan.known[from] || plan.known[to])) continue;
                const auto kind = !plan.known[to] ? Step::forward : !plan.known[from] ? Step::backward : Step::check;
                added.push_back({kind, relations[c]});
                plan.used[c] = plan.known[from] = plan.known[to] = true;
            }
        }
        return plan;
    }
};

std::vector<Relation> relations_of(const Diagram& diagram, int& arc_count) {
    const Edges edges(diagram);
    std::vector<int> arc;  // of each edge
    arc_count = 0;
    for (const auto& strand : diagram.strands) {
        if (strand.empty()) continue;
        const int arcs = std::max(1, int(std::ranges::count_if(strand, [](int visit) { return visit % 2 == 0; })));
        int passed = 0;
        for (const int visit : strand) arc.push_back(arc_count + (passed += visit % 2 == 0) % arcs);
        arc_count += arcs;
    }
    std::vector<Relation> relations;
    for (size_t c = 0; c < edges.at.size(); ++c) {
        const int over = arc[edges.at[c].over_in], in = arc[edges.at[c].under_in], out = arc[edges.at[c].under_out];
        relations.push_back(diagram.signs[c] > 0 ? Relation{over, in, out} : Relation{over, out, in});
    }
    return relations;
}

// The plan with the fewest seeds, of those that begin at any arc and go on greedily.
Plan best_plan(const std::vector<Relation>& relations, int arc_count) {
    const Plan empty{std::vector<bool>(arc_count), std::vector<bool>(relations.size()), {}, {}};
    Plan best;
    for (int first = 0; first < arc_count; ++first) {
        Plan plan = empty.with_seed(first, relations);
        while (plan.used_count() < relations.size()) {
            Plan next;
            for (int seed = 0; seed < arc_count; ++seed)
                if (!plan.known[seed])
                    if (Plan tried = plan.with_seed(seed, relations);
                        next.seeds.empty() || tried.used_count() > next.used_count())
                        next = std::move(tried);
            plan = std::move(next);
        }
        if (best.seeds.empty() || plan.seeds.size() < best.seeds.size()) best = std::move(plan);
    }
    return best;
}

struct Search {
    const Plan& plan;
    const Table &quandle, &inverse;
    std::vector<int> colour;
    int64_t trials = 0;

    bool follow(const std::vector<Step>& steps) {
        for (const auto& [kind, arcs] : steps) {
            const int over = colour[arcs.over];
            if (kind == Step::forward) colour[arcs.to] = quandle[over][colour[arcs.from]];
            else if (kind == Step::backward) colour[arcs.from] = inverse[over][colour[arcs.to]];
            else if (colour[arcs.to] != quandle[over][colour[arcs.from]]) return false;
        }
        return true;
    }

    int64_t count(size_t depth) {
        if (depth == plan.seeds.size()) return 1;
        const int choices = depth ? int(quandle.size()) : 1;
        if ((trials += choices) > most_trials) throw TooTangled();
        int64_t found = 0;
        for (int choice = 0; choice < choices; ++choice) {
            colour[plan.seeds[depth]] = choice;
            if (follow(plan.steps[depth])) found += count(depth + 1);
        }
        return found;
    }
};

}  // namespace

int64_t colourings(const Diagram& diagram, const Table& quandle) {
    if (diagram.signs.size() > most_coloured) throw TooTangled();
    const size_t size = quandle.size();
    require(size > 0, "the quandle is empty");
    for (const auto& row : quandle) require(row.size() == size, "the quandle's table is not square");
    Table inverse(size, std::vector<int>(size));
    for (size_t over = 0; over < size; ++over)
        for (size_t from = 0; from < size; ++from) {
            require(size_t(quandle[over][from]) < size, "a colour is out of range");
            inverse[over][quandle[over][from]] = int(from);
        }
    int arc_count;
    const std::vector<Relation> relations = relations_of(diagram, arc_count);
    const Plan plan = best_plan(relations, arc_count);
    return Search{plan, quandle, inverse, std::vector<int>(arc_count)}.count(0);
}

}  // namespace hopfloom
