// Zeroed memory that costs nothing until it is used.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <memory>
#include <new>

namespace hopfloom {

// Not calloc, which clears a block that it has used before, and so touches every page of it.
class ZeroPages {
  public:
    explicit ZeroPages(size_t bytes) : pages_(nullptr, Unmap{bytes + 2 * huge_page}) {
        void* const pages =
            mmap(nullptr, bytes + 2 * huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) throw std::bad_alloc();
        pages_.reset(static_cast<uint8_t*>(pages));
#ifdef MADV_HUGEPAGE
        // Threads that fault in small pages hold each other up, enough to make two slower than one.
        if (bytes > huge_page / 2) madvise(pages, bytes + 2 * huge_page, MADV_HUGEPAGE);
#endif
    }

    uint8_t* data() const { return pages_.get() + -reinterpret_cast<uintptr_t>(pages_.get()) % huge_page; }

  private:
    static constexpr size_t huge_page = 2 << 20;

    struct Unmap {
        size_t bytes;
        void operator()(uint8_t* pages) const { munmap(pages, bytes); }
    };
    std::unique_ptr<uint8_t, Unmap> pages_;
};

}  // namespace hopfloom
