// All that a launch tells its kernel is one array of 64-bit words. The host and the device both
// compile this file.
#ifndef CTRL_OPENCL_WORDS_H
#define CTRL_OPENCL_WORDS_H

// The array begins with these. Then come the parameters: a value's bytes, or a tile's words.
enum {
    CTRL_WORD_COUNT = 0, // three, in threadId order
    CTRL_WORD_END = 3,   // three, of the threads that the launch runs
    // Three each, of this grid: a launch past the grid's limits takes several.
    CTRL_WORD_FIRST_THREAD = 6,
    CTRL_WORD_FIRST_GROUP = 9,
    // How many groups of dimension 0 each block runs in turn, or how many columns a work-item.
    CTRL_WORD_SPAN = 12,
    // The scratch buffer has a row of BLOCKS slots for each reduction, and this grid's begin at
    // FIRST_BLOCK. Threads outside the space write at the byte SINK.
    CTRL_WORD_BLOCKS,
    CTRL_WORD_FIRST_BLOCK,
    CTRL_WORD_SINK,
    CTRL_SPACE_WORDS,
};

enum {
    CTRL_WORD_OFFSET = 0, // in bytes, in the tile's buffer; it may be negative
    CTRL_WORD_CARD = 1,   // four
    CTRL_WORD_STRIDE = 5, // four
    CTRL_WORD_FIRST = 9,  // the offsets of the first and the last element that the buffer holds
    CTRL_WORD_LAST,
    CTRL_WORD_RANK,
    CTRL_TILE_WORDS,
};

#endif
