#include <cstring>

#include "pulse/law.hpp"

namespace hopfloom::pulse {
namespace {

int floor_of(double x) { return int(x) - (x < int(x)); }

// These two take all by value, or every store of a byte would make the compiler read their arguments again.

void carry_rows(Space space, int begin, int end, Cells from, Cells to, const Flow* flow, Vector dither) {
    const int first = begin * space.side, count = (end - begin) * space.side;
    std::copy_n(from.state + first, count, to.state + first);
    std::copy_n(from.exposure + first, count, to.exposure + first);
    std::copy_n(from.lineage + first, count, to.lineage + first);
    for (int y = begin, cell = first; y < end; ++y)
        for (int x = 0; x < space.side; ++x, ++cell) {
            const Flow u = flow[cell];
            if (std::abs(u.x) + std::abs(u.y) <= 0) continue;
            const int behind = space.index(x - floor_of(u.x + dither.x), y - floor_of(u.y + dither.y));
            if (from.state[cell] == fold || from.state[behind] == fold) continue;
            to.state[cell] = from.state[behind];
            to.exposure[cell] = from.exposure[behind];
            to.lineage[cell] = from.lineage[behind];
        }
}

// `columns` counts the lit cells in each column of three, from the one before the row on. Leaves in `waking` the number
// of lit neighbours of each null cell.
void flip_row(int width, const uint8_t* row, const uint8_t* columns, uint8_t* __restrict next,
              uint8_t* __restrict exposure, uint8_t* __restrict waking) {
    for (int x = 0; x < width; ++x) {
        // A lit cell counts itself, and takes no notice of the count.
        const uint8_t state = row[x], around = columns[x] + columns[x + 1] + columns[x + 2];
        const uint8_t loss = ((state == null) & (around == 0)) ? 4 : 0;
        next[x] = (state == lit) * dark + ((state == dark) & (around >= 2)) * lit + (state == fold) * fold;
        exposure[x] = exposure[x] > loss ? exposure[x] - loss : 0;
        waking[x] = state == null ? around : 0;
    }
}

}  // namespace

void Law::carry(Cells from, Cells to, const Flow* flow, Vector dither) const {
    share_out(side, threads, [&](int begin, int end) { carry_rows(*this, begin, end, from, to, flow, dither); });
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

    share_out(side, threads, [&](int begin, int end) {
        const int width = side;
        std::vector<uint8_t> scratch(2 * width + 2);
        uint8_t *const columns = scratch.data(), *const waking = columns + width + 2;
        for (int y = begin; y < end; ++y) {
            const uint8_t *below = cells.state + index(0, y - 1), *above = cells.state + index(0, y + 1);
            const uint8_t* row = cells.state + index(0, y);
            for (int x = 0; x < width; ++x) columns[x + 1] = (below[x] == lit) + (row[x] == lit) + (above[x] == lit);
            columns[0] = columns[width], columns[width + 1] = columns[1];
            flip_row(width, row, columns, next_state + index(0, y), cells.exposure + index(0, y), waking);
            for (int four = 0; four < width; four += 4) {  // few cells wake
                uint32_t any;
                std::memcpy(&any, waking + four, 4);
                for (int x = four; any && x < four + 4; ++x)
                    if (waking[x]) wake(x, y, waking[x]);
            }
        }
    });
}

}  // namespace hopfloom::pulse
