/// @file
/// A call that takes shapes of any kind, the options of `align`, and some of its own.
///
///     ShapeCall<NoSettings> call(pair, keywords);
///     const ShapeAlignment match = call.run([&] { return align(call.shapes(), call.align(),
///     call.surface()); });
#pragma once

#include "call.hpp"
#include "diffeo/workflows/motions.hpp"
#include "diffeo/workflows/shape_settings.hpp"
#include "fields.hpp"

namespace diffeo::python {

using HeldShapes = nb::pointer_and_handle<Shapes>;

template <class Own>
struct ShapeSettings {
  Own own;
  shape::AlignOptions align;
  workflows::SurfaceOptions surface;
};

template <class Own>
void declare(Options& options, ShapeSettings<Own>& settings) {
  using workflows::declare;
  declare(options, settings.own);
  declare(options, settings.align, settings.surface);
}

template <class Own>
class ShapeCall : public Call<ShapeSettings<Own>> {
 public:
  ShapeCall(HeldShapes held, const nb::dict& keywords, bool has_rounds = false)
      : Call<ShapeSettings<Own>>(keywords), shapes_(held.p) {
    fields.keep(nb::borrow(held.h));
    align() = this->configured(workflows::completed(align()));
    take(shape::validate(align()));
    take(settle(this->typed(), *shapes_, align(), surface(), has_rounds));
    if (align().samples == 0 || !std::holds_alternative<io::Surfaces>(shapes_->set)) return;
    Shapes resampled = *shapes_;
    this->run([&] { return resample_surfaces(resampled, std::exchange(align().samples, 0)); });
    shapes_ = &fields.keep(std::move(resampled));
  }

  /// The fields keep them.
  const Shapes& shapes() const { return *shapes_; }
  Own& own() { return this->settings.own; }
  shape::AlignOptions& align() { return this->settings.align; }
  workflows::SurfaceOptions& surface() { return this->settings.surface; }

  /// Runs the work, and has the fields keep its result.
  const auto& kept(const auto& work) { return fields.keep(this->run(work)); }

  /// Tells which frames of motions were compared, unless all were.
  void add_shared_frames(std::span<const shape::Stretch> stretches) {
    const auto* motions = std::get_if<workflows::Motions>(&shapes_->set);
    if (motions == nullptr) return;
    Matrix<double> frames = shared_frames(*motions, stretches);
    if (frames.size() > 0) fields.add("shared_frames", std::move(frames));
  }

  Fields fields;

 private:
  const Shapes* shapes_;
};

}  // namespace diffeo::python
