#include "pulse/law.hpp"

namespace hopfloom::pulse {
namespace {

int floor_of(double x) { return int(x) - (x < int(x)); }

}  // namespace

void Law::carry(Cells from, Cells to, const Flow* flow, Vector dither) const {
    share_out(side, threads, [=, space = Space(*this)](int begin, int end) {
        const int first = begin * space.side, count = (end - begin) * space.side;
        std::copy_n(from.state + first, count, to.state + first);
        std::copy_n(from.exposure + first, count, to.exposure + first);
        std::copy_n(from.lineage + first, count, to.lineage + first);
        for (int y = begin, cell = first; y < end; ++y)
            for (int x = 0; x < space.side; ++x, ++cell) {
                const Flow u = flow[cell];
                if (u.x == 0 && u.y == 0) continue;
                const int behind = space.index(x - floor_of(u.x + dither.x), y - floor_of(u.y + dither.y));
                if (from.state[cell] == fold || from.state[behind] == fold) continue;
                to.state[cell] = from.state[behind];
                to.exposure[cell] = from.exposure[behind];
                to.lineage[cell] = from.lineage[behind];
            }
    });
}

// Only null cells write their lineage and only lit ones are asked for theirs, so that needs no second copy.
void Law::flip(Cells cells, uint8_t* next_state, double fold_chance) const {
    const Chance expose = chance(exposing), inherit = chance(inheriting), folds = chance(folding);

    const auto wake = [&](int x, int y, int neighbours) {
        const int cell = index(x, y), exposure = cells.exposure[cell] + int(128 * neighbours * expose(cell));
        cells.exposure[cell] = exposure < 255 ? exposure : 0;
        if (exposure < 255) return;
        next_state[cell] = neighbours >= 6 && folds(cell) < fold_chance ? fold : lit;
        for (int k = 0, chosen = int(neighbours * inherit(cell)); k < 9; ++k) {
            const int parent = index(x + k % 3 - 1, y + k / 3 - 1);
            if (cells.state[parent] == lit && chosen-- == 0) cells.lineage[cell] = cells.lineage[parent];
        }
    };

    share_out(side, threads, [&, width = side](int begin, int end) {
        std::vector<uint8_t> scratch(2 * width + 2);
        uint8_t* __restrict columns = scratch.data(), * __restrict waking = columns + width + 2;
        for (int y = begin; y < end; ++y) {
            const uint8_t *below = cells.state + index(0, y - 1), *above = cells.state + index(0, y + 1);
            const uint8_t* row = cells.state + index(0, y);
            uint8_t* __restrict next = next_state + index(0, y), * __restrict exposure = cells.exposure + index(0, y);
            for (int x = 0; x < width; ++x) columns[x + 1] = (below[x] == lit) + (row[x] == lit) + (above[x] == lit);
            columns[0] = columns[width], columns[width + 1] = columns[1];
            for (int x = 0; x < width; ++x) {
                // A lit cell counts itself, and takes no notice of the count.
                const uint8_t state = row[x], around = columns[x] + columns[x + 1] + columns[x + 2];
                const uint8_t loss = (state == null) & (around == 0) ? 4 : 0;
                next[x] = (state == lit) * dark + ((state == dark) & (around >= 2)) * lit + (state == fold) * fold;
                exposure[x] -= std::min(exposure[x], loss);
                waking[x] = state == null ? around : 0;
            }
            for (int x = 0; x < width; ++x)
                if (waking[x]) wake(x, y, waking[x]);
        }
    });
}

}  // namespace hopfloom::pulse
