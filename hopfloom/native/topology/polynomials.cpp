#include <numeric>
#include <string>
#include <unordered_map>

#include "topology/topology.hpp"

namespace hopfloom {
namespace {

constexpr int64_t most_states = 100'000;  // of the bracket, over all its steps

Edges checked_edges(const Diagram& diagram, int64_t prime) {
    require(prime > max_crossings && prime < int64_t{1} << 31, "the prime is out of range");
    require(!diagram.signs.empty(), "the diagram has no crossing");
    if (diagram.signs.size() > max_crossings) throw TooTangled();
    return Edges(diagram);
}

int64_t inverse(int64_t value, int64_t prime) {
    int64_t result = 1;
    for (int64_t power = prime - 2; power; power /= 2, value = value * value % prime)
        if (power % 2) result = result * value % prime;
    return result;
}

int64_t determinant(std::vector<Residues>& rows, size_t size, int64_t prime) {
    int64_t result = 1;
    std::vector<size_t> filled;  // the rows are sparse
    for (size_t k = 0; k < size; ++k) {
        size_t pivot = k;
        while (pivot < size && !rows[pivot][k]) ++pivot;
        if (pivot == size) return 0;
        if (pivot != k) std::swap(rows[pivot], rows[k]), result = prime - result;
        result = result * rows[k][k] % prime;
        filled.clear();
        for (size_t j = k + 1; j < size; ++j)
            if (rows[k][j]) filled.push_back(j);
        const int64_t scale = prime - inverse(rows[k][k], prime);
        for (size_t i = k + 1; i < size; ++i)
            if (const int64_t factor = rows[i][k] ? rows[i][k] * scale % prime : 0)
                for (const size_t j : filled) rows[i][j] = (rows[i][j] + factor * rows[k][j]) % prime;
    }
    return result;
}

// The polynomial that takes these values at 0, 1, 2, ..., by Newton's differences.
Residues interpolate(Residues values, int64_t prime) {
    const int count = int(values.size());
    for (int order = 1; order < count; ++order) {
        const int64_t scale = inverse(order, prime);
        for (int i = count - 1; i >= order; --i) values[i] = (values[i] - values[i - 1] + prime) * scale % prime;
    }
    for (int node = count - 2; node >= 0; --node)
        for (int i = node; i < count - 1; ++i) values[i] = (values[i] + (prime - node) * values[i + 1]) % prime;
    return values;
}

// The next crossing to take in: the one that closes the most open edges, so that few stay open.
size_t best_next(const std::vector<std::array<int, 4>>& crossings, const std::vector<int>& open) {
    const auto closes = [&](const std::array<int, 4>& ends) {
        return std::count_if(ends.begin(), ends.end(), [&](int e) { return std::count(open.begin(), open.end(), e); });
    };
    return std::max_element(crossings.begin(), crossings.end(),
                            [&](auto& a, auto& b) { return closes(a) < closes(b); }) -
           crossings.begin();
}

// The Alexander polynomial at each of some points, up to one factor of ±tⁿ.
Residues alexander_values(const Diagram& knot, const Residues& points, int64_t prime) {
    const Edges edges = checked_edges(knot, prime);
    require(knot.strands.size() == 1, "a knot has one strand");
    const size_t count = edges.at.size();
    std::vector<int> arc, order;  // of each edge; and the crossings, as the knot passes under them
    for (const int visit : knot.strands[0]) {
        if (visit % 2 == 0) order.push_back(visit / 2);
        arc.push_back(int(order.size() % count));
    }

    Residues values;
    for (const int64_t t : points) {
        std::vector<Residues> rows(count, Residues(count));
        for (size_t r = 0; r < count; ++r) {
            const auto& crossing = edges.at[order[r]];
            const auto add = [&](int edge, int64_t term) {
                rows[r][arc[edge]] = (rows[r][arc[edge]] + term + prime) % prime;
            };
            add(crossing.over_in, 1 - t);
            add(crossing.under_in, knot.signs[order[r]] > 0 ? t : -1);
            add(crossing.under_out, knot.signs[order[r]] > 0 ? -1 : t);
        }
        values.push_back(determinant(rows, count - 1, prime));
    }
    return values;
}

}  // namespace

Residues alexander(const Diagram& knot, int64_t prime) {
    Residues points(knot.signs.size());
    std::iota(points.begin(), points.end(), 0);
    return interpolate(alexander_values(knot, points, prime), prime);
}

int64_t alexander_hash(const Diagram& knot) {
    constexpr int64_t prime = 2'147'483'647, t = 48'271;
    if (knot.signs.empty()) return 1;
    const Residues values = alexander_values(knot, {t, inverse(t, prime)}, prime);
    return values[0] * values[1] % prime;  // the unknown factors cancel
}

// Crossings are taken in one by one. A state is a way in which the smoothings so far pair the open edges.
Residues bracket(const Diagram& link, int64_t prime) {
    const Edges edges = checked_edges(link, prime);
    std::vector<std::array<int, 4>> crossings;  // their edges anticlockwise, from the lower one that enters
    for (size_t c = 0; c < edges.at.size(); ++c) {
        const auto [under_in, under_out, over_in, over_out] = edges.at[c];
        const bool positive = link.signs[c] > 0;
        crossings.push_back({under_in, positive ? over_out : over_in, under_out, positive ? over_in : over_out});
    }

    std::unordered_map<std::u16string, Residues> states{{u"", {1}}};
    std::vector<int> open;
    for (int64_t work = 0; !crossings.empty();) {
        if ((work += states.size()) > most_states) throw TooTangled();
        const auto next = crossings.begin() + best_next(crossings, open);
        const int first = int(open.size());
        open.insert(open.end(), next->begin(), next->end());
        crossings.erase(next);

        std::vector<std::pair<int, int>> joints;
        std::vector<int> survivors, place(open.size());
        for (int i = 0; i < int(open.size()); ++i) {
            const int twin = int(std::find(open.begin(), open.end(), open[i]) - open.begin());
            if (twin < i) joints.emplace_back(twin, i);
            if (std::count(open.begin(), open.end(), open[i]) == 1)
                place[i] = int(survivors.size()), survivors.push_back(i);
        }

        std::unordered_map<std::u16string, Residues> merged;
        for (const auto& [pairing, terms] : states)
            for (const int with_a : {0, 1}) {
                std::u16string partner = pairing, key;
                for (int k = 0; k < 4; ++k) partner.push_back(char16_t(first + (with_a ? k ^ 1 : 3 - k)));
                int loops = crossings.empty() ? -1 : 0;  // the last one counts as 1
                for (const auto& [x, y] : joints) {
                    const char16_t far_x = partner[x], far_y = partner[y];
                    loops += far_x == y;
                    partner[far_x] = far_y, partner[far_y] = far_x;
                }
                for (const int i : survivors) key.push_back(char16_t(place[partner[i]]));

                // In powers of A², raised by 5/2 so that none is negative. A loop is -A² - A⁻².
                static constexpr int factors[3][5] = {{0, 0, 1, 0, 0}, {0, -1, 0, -1, 0}, {1, 0, 2, 0, 1}};
                Residues& sum = merged[key];
                sum.resize(terms.size() + 5);
                for (int k = 0; k < 5; ++k)
                    if (const int factor = factors[std::clamp(loops, 0, 2)][k])
                        for (size_t i = 0; i < terms.size(); ++i) sum[i + k + with_a] += factor * terms[i];
            }
        for (auto& state : merged)
            for (int64_t& term : state.second)
                if (term < 0 || term >= prime) term = (term % prime + prime) % prime;
        states = std::move(merged);
        for (size_t k = 0; k < survivors.size(); ++k) open[k] = open[survivors[k]];
        open.resize(survivors.size());
    }
    return states.begin()->second;
}

}  // namespace hopfloom
