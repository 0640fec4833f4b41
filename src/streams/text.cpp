#include "streams/text.hpp"

#include "common/tokens.hpp"

namespace ctrl::streams {

void Words::add(List list) {
    for (const auto &[name, word] : list)
        words_[name] = word.text;
}

Words Words::with(List list) const {
    Words more = *this;
    more.add(list);
    return more;
}

std::string Words::operator()(std::string_view pattern) const {
    std::string text;
    for (std::size_t at = pattern.find('$'); at != std::string_view::npos; at = pattern.find('$')) {
        const std::size_t end = std::min(
            pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 1), pattern.size());
        text.append(pattern.substr(0, at));
        text.append(words_.at(std::string(pattern.substr(at + 1, end - at - 1))));
        pattern.remove_prefix(end);
    }
    return text.append(pattern);
}

bool mentions(std::string_view text, std::string_view name) {
    return std::ranges::count(common::tokenize(text), name, &common::Token::text) > 0;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

} // namespace ctrl::streams
