// The field law of docs/field.md, one node at a time on one thread, with no tuning.
// It is the executable form of that page, the oracle of the tests and the baseline for speed ratios.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

struct Node {
    uint8_t quanta, spin, buffer, tension;
    uint16_t heat;
    int occupancy() const { return quanta + buffer; }
};

struct Ledger { int64_t thermalized, escaped, unwound; };
struct Settings { int nx, ny, nz, boundary, dissipation, thermal_limit, tension, redshift; };
enum Boundary { periodic, wall, open };
constexpr int burst = 15;

template <int Degree> constexpr std::array<std::array<int, 3>, Degree / 2> half_ports{};
template <> constexpr std::array<std::array<int, 3>, 3> half_ports<6>{{{2, 0, 0}, {1, 1, 0}, {-1, 1, 0}}};
template <> constexpr std::array<std::array<int, 3>, 4> half_ports<8>{{{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {-1, 1, 0}}};
template <> constexpr std::array<std::array<int, 3>, 6> half_ports<12>{
    {{1, 1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, 1}}};

template <int Degree>
void tick(const Settings& s, int64_t time, const Node* old, Node* next, Ledger& ledger) {
    constexpr int stride = Degree == 8 ? 1 : 2;
    const auto opposite = [](int p) { return (p + Degree / 2) % Degree; };
    const auto is_port = [](int spin) { return spin != 0 && spin != burst; };
    const auto pick = [&](const int* value) {
        int best = 0;
        for (int p = 1; p < Degree; ++p)
            if (value[p] > value[best] || (time % 2 && value[p] == value[best])) best = p;
        return best;
    };

    int port[Degree][3], turn[Degree][Degree];
    double angle[Degree][3];
    for (int p = 0; p < Degree; ++p) {
        for (int k = 0; k < 3; ++k)
            angle[p][k] = port[p][k] = half_ports<Degree>[p % (Degree / 2)][k] * (p < Degree / 2 ? 1 : -1);
        if (Degree == 6) angle[p][1] *= std::sqrt(3.0);
        const double length = std::hypot(angle[p][0], angle[p][1], angle[p][2]);
        for (double& c : angle[p]) c /= length;
    }
    for (int a = 0; a < Degree; ++a)
        for (int b = 0; b < Degree; ++b)
            turn[a][b] = std::lround(4 * (1 - angle[a][0] * angle[b][0] - angle[a][1] * angle[b][1] - angle[a][2] * angle[b][2]));

    const Node outside{uint8_t(s.boundary == wall ? 255 : 0), 0, 0, 0, 2};
    const int row = s.nx / stride;
    std::vector<std::array<int64_t, 2>> shears;

    for (int z = 0; z < s.nz; ++z)
    for (int y = 0; y < s.ny; ++y)
    for (int i = 0; i < row; ++i) {
        const int x = stride == 1 ? i : 2 * i + ((y + z) & 1);
        const int64_t here = (int64_t(z) * s.ny + y) * row + i;
        const Node n = old[here];
        const bool aimed = is_port(n.spin), bursting = n.spin == burst;

        int64_t at[Degree];
        int score[Degree] = {}, jam[Degree], rise[Degree];
        int arrived = 0, heat_in = 0, tension_in = 0, edges = 0;
        bool blocked = false;
        for (int p = 0; p < Degree; ++p) {
            const int X = x + port[p][0], Y = y + port[p][1], Z = z + port[p][2];
            const bool beyond = X < 0 || X >= s.nx || Y < 0 || Y >= s.ny || Z < 0 || Z >= s.nz;
            at[p] = !beyond ? (int64_t(Z) * s.ny + Y) * row + X / stride
                  : s.boundary != periodic ? -1
                  : (int64_t((Z + s.nz) % s.nz) * s.ny + (Y + s.ny) % s.ny) * row + (X + s.nx) % s.nx / stride;
            const Node& m = at[p] < 0 ? outside : old[at[p]];
            edges += at[p] < 0;
            heat_in += 2 * m.heat / (3 * Degree);
            tension_in += 3 * m.tension / (4 * Degree);
            jam[p] = m.occupancy() > 160 && m.occupancy() <= 200 ? m.occupancy() : 0;
            rise[p] = is_port(m.spin) ? m.tension - n.tension : 0;
            if (n.spin == p + 1) blocked = n.quanta > 0 && m.occupancy() > 200;
            int flux = 0;
            if (m.spin == burst) flux = m.occupancy() / Degree;
            else if (m.spin == opposite(p) + 1 && n.occupancy() <= 200) flux = std::min<int>(m.quanta, 160);
            if (flux) {
                arrived += flux;
                for (int k = 0; k < Degree; ++k) score[k] += flux * (4 - turn[opposite(p)][k]);
            }
        }
        const int dominant = arrived ? pick(score) : 0, push = score[dominant];
        const int own = aimed ? score[n.spin - 1] : 0;

        const int sent = aimed && !blocked ? std::min<int>(n.quanta, 160) : 0;
        if (aimed && at[n.spin - 1] < 0) ledger.escaped += sent;
        if (bursting) ledger.escaped += edges * (n.occupancy() / Degree);
        const int kept = bursting ? 0 : n.quanta - sent, backlog = bursting ? 0 : n.buffer;
        const int stalled = blocked ? n.quanta : 0;

        int sheared = 0, tension = n.tension;
        if (s.tension) {
            const int up = pick(rise);
            if (rise[up] > 0 && (sheared = arrived >> 4)) shears.push_back({at[up], sheared});
            tension += tension_in - Degree * (3 * n.tension / (4 * Degree)) - ((n.tension + 31) >> 5);
            if (n.occupancy() > 200) tension += n.occupancy() >> 4;
            tension = std::clamp(tension, 0, 255);
        }

        const int faded = (arrived * s.redshift + 159 * time % 256) / 256;
        int staged = backlog + arrived - sheared - faded;
        const int overflow = std::max(0, staged - 255);
        staged -= overflow;
        const int taken = std::min(staged, 255 - kept), quanta = kept + taken;
        staged -= taken;
        const int decohered = (staged + 15) >> 4, buffer = staged - decohered;
        const int lost = faded + overflow + decohered + (bursting ? n.occupancy() % Degree : 0);
        ledger.thermalized += lost;

        const int friction = aimed && n.quanta > 0 ? 4 * arrived - own : 0;
        const int hot = std::min(65535, n.heat - Degree * (2 * n.heat / (3 * Degree)) + heat_in + arrived + friction +
                                            5 * stalled + 10 * lost + 15 * quanta);
        const int load = std::min(255, (arrived + (push >> 2) + stalled + backlog) >> 1);
        const int headroom = int(std::sqrt(double(255 * 255 - load * load)));
        const int cooling = s.dissipation + (hot * std::min(128, hot * s.dissipation >> 8) >> 8);
        int heat = quanta + buffer > 200 ? 2 : std::max(2, hot - (cooling * headroom >> 8));

        int spin;
        if (hot > s.thermal_limit && quanta > 0) spin = burst, heat = 65535, ++ledger.unwound;
        else if (blocked) spin = opposite(n.spin - 1) + 1;
        else if (quanta > 0 && jam[pick(jam)] > 0) spin = pick(jam) + 1;
        else if (push == 0) spin = aimed && quanta == 0 ? n.spin : 0;
        else if (aimed && 2 * own >= push) spin = n.spin;
        else spin = dominant + 1;

        next[here] = {uint8_t(quanta), uint8_t(spin), uint8_t(buffer), uint8_t(tension), uint16_t(heat)};
    }

    for (const auto [target, amount] : shears) {
        Node& n = next[target];
        const int overflow = std::max<int>(0, n.buffer + amount - 255);
        n.buffer += amount - overflow;
        n.heat = std::min(65535, n.heat + 10 * overflow);
        ledger.thermalized += overflow;
    }
}

}  // namespace

extern "C" void plain_tick(int degree, const Settings* s, int64_t time, const Node* old, Node* next, Ledger* ledger) {
    (degree == 6 ? tick<6> : degree == 8 ? tick<8> : tick<12>)(*s, time, old, next, *ledger);
}
