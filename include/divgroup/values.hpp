#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace divgroup {

/// The span in an option. It views a named container or another span, which must outlive the call,
/// and keeps a temporary container, which would not. The accessors of a temporary object give one
/// too, with a copy of what they would view.
template <class T>
class Values : public std::span<const T> {
  using Span = std::span<const T>;

  template <class Source>
  static constexpr bool kIsTemporary =
      std::ranges::contiguous_range<Source> && !std::ranges::borrowed_range<Source>;

 public:
  constexpr Values() = default;

  template <std::convertible_to<Span> Source>
    requires(!std::same_as<std::remove_cvref_t<Source>, Values>)
  constexpr Values(Source&& source) {  // NOLINT(bugprone-forwarding-reference-overload)
    if constexpr (std::same_as<Source, std::vector<T>>) {
      kept_ = std::forward<Source>(source);
    } else if constexpr (kIsTemporary<Source>) {
      kept_.assign(std::ranges::begin(source), std::ranges::end(source));
    } else {
      Span::operator=(std::forward<Source>(source));
    }
    view_kept();
  }

  /// A pointer or an iterator, and a size or an end.
  template <class Begin, class End>
    requires std::constructible_from<Span, Begin, End>
  constexpr Values(Begin begin, End end) : Span(begin, end) {}

  /// A list in double braces.
  template <std::size_t Size>
  constexpr Values(T (&&list)[Size]) : kept_(list, list + Size) {
    view_kept();
  }

  static constexpr Values copy_of(Span values) {
    return std::vector<T>(values.begin(), values.end());
  }

  constexpr Values(const Values& other) : Span(other) {
    if (!other.kept_.empty() && !other.empty()) kept_.assign(other.begin(), other.end());
    view_kept();
  }
  constexpr Values(Values&& other) noexcept : Span(other), kept_(std::move(other.kept_)) {
    if (!kept_.empty()) other.Span::operator=({});
  }
  constexpr ~Values() = default;

  /// A part of what is kept may be assigned, so that is not freed until a new list replaces it.
  constexpr Values& operator=(Values other) noexcept {
    Span::operator=(other);
    if (!other.kept_.empty()) kept_ = std::move(other.kept_);
    return *this;
  }

  /// As a span's, but a part of a temporary keeps what the whole kept.
  [[nodiscard]] constexpr Span first(std::size_t size) const& { return Span::first(size); }
  [[nodiscard]] constexpr Values first(std::size_t size) const&& { return part(first(size)); }
  [[nodiscard]] constexpr Span last(std::size_t size) const& { return Span::last(size); }
  [[nodiscard]] constexpr Values last(std::size_t size) const&& { return part(last(size)); }
  [[nodiscard]] constexpr Span subspan(std::size_t from, std::size_t size = kRest) const& {
    return Span::subspan(from, size);
  }
  [[nodiscard]] constexpr Values subspan(std::size_t from, std::size_t size = kRest) const&& {
    return part(subspan(from, size));
  }

  template <std::size_t Size>
  [[nodiscard]] constexpr auto first() const {
    return Span::template first<Size>();
  }
  template <std::size_t Size>
  [[nodiscard]] constexpr auto last() const {
    return Span::template last<Size>();
  }
  template <std::size_t From, std::size_t Size = std::dynamic_extent>
  [[nodiscard]] constexpr auto subspan() const {
    return Span::template subspan<From, Size>();
  }

 private:
  static constexpr std::size_t kRest = std::dynamic_extent;

  [[nodiscard]] constexpr Values part(Span values) const {
    return kept_.empty() ? Values(values) : copy_of(values);
  }

  constexpr void view_kept() {
    if (!kept_.empty()) Span::operator=(kept_);
  }

  std::vector<T> kept_;
};

}  // namespace divgroup
