#include "diffeo/autodiff/tape.hpp"

#include <algorithm>

namespace diffeo::autodiff {

template <class S>
Var<S> Tape<S>::append(const char* name, Inputs<S> inputs, ConstMatrixMap<S> value) {
  last_ = new (arena_.array<Node<S>>(1).data())
      Node<S>{.name = name,
              .value = value.data(),
              .rows = value.rows(),
              .cols = value.cols(),
              .inputs = arena_.array<Node<S>*>(std::ssize(inputs.vars)),
              .previous = last_};
  for (std::size_t i = 0; i < inputs.vars.size(); ++i) {
    assert(inputs.vars[i].tape_ == this && "an operation's inputs must be on one tape");
    last_->inputs[i] = &inputs.vars[i].node();
    last_->needs_gradient |= inputs.vars[i].needs_gradient();
  }
  return {this, last_};
}

template <class S>
Var<S> Tape<S>::parameters(std::span<const S> values, std::span<S> gradient) {
  assert(values.size() == gradient.size());
  const Var<S> x = append("parameters", {}, {values.data(), std::ssize(values), 1});
  Node<S>& node = x.node();
  node.adjoint = gradient.data();
  node.needs_gradient = node.reached = node.is_parameter = true;
  return x;
}

template <class S>
Var<S> Tape<S>::view(Var<S> x, Index offset, Index rows, Index cols) {
  assert(offset >= 0 && offset + rows * cols <= x.size());
  const Var<S> part = append("view", {x}, {x.value().data() + offset, rows, cols});
  part.node().is_view = true;
  return part;
}

template <class S>
S* Tape<S>::raw_adjoint(Node<S>& node) {
  if (node.adjoint == nullptr) node.adjoint = arena_.array<S>(node.rows * node.cols).data();
  node.reached = true;
  return node.adjoint;
}

template <class S>
S* Tape<S>::zeroed_adjoint(Node<S>& node) {
  if (node.reached) return node.adjoint;
  if (node.is_view) {
    Node<S>& whole = *node.inputs[0];
    node.adjoint = zeroed_adjoint(whole) + (node.value - whole.value);
    node.reached = true;
  } else {
    std::fill_n(raw_adjoint(node), node.rows * node.cols, S{0});
  }
  return node.adjoint;
}

template <class S>
void Tape<S>::backward(Var<S> loss) {
  const S one = 1;
  backward(loss, ConstMatrixMap<S>(&one, 1, 1));
}

template <class S>
void Tape<S>::backward(Var<S> y, ConstMatrixRef<S> seed) {
  assert(y.rows() == seed.rows() && y.cols() == seed.cols());
  for (Node<S>* node = last_; node != nullptr; node = node->previous) {
    node->reached = node->is_parameter;
  }
  y.add_to_adjoint(seed);
  // Records stand in the order of computation, so an adjoint is complete when its turn comes.
  for (Node<S>* node = last_; node != nullptr; node = node->previous) {
    if (!node->reached || node->pullback == nullptr) continue;
    node->pullback(node->closure, {node->value, node->rows, node->cols},
                   {node->adjoint, node->rows, node->cols});
  }
}

template <class S>
void Tape<S>::on_branch(Branch<S>& branch, FunctionRef<void()> body) {
  std::swap(last_, branch.last);
  body();
  std::swap(last_, branch.last);
}

template <class S>
S Tape<S>::value_and_gradient(FunctionRef<Var<S>(Var<S>)> loss, ConstVectorRef<S> x,
                              VectorRef<S> gradient) {
  reset();
  gradient.setZero();
  const Var<S> result = loss(parameters({x.data(), x.data() + x.size()},
                                        {gradient.data(), gradient.data() + gradient.size()}));
  backward(result);
  return result.scalar();
}

template <class S>
void Tape<S>::reset() {
  arena_.reset();
  last_ = nullptr;
  ++generation_;
}

template class Tape<float>;
template class Tape<double>;

}  // namespace diffeo::autodiff
