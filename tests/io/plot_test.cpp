#include "diffeo/io/plot.hpp"

#include <gmock/gmock.h>

#include "diffeo/core/random.hpp"
#include "diffeo/io/text.hpp"
#include "support/expect.hpp"

namespace diffeo::io::plot_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const Axes kUnitSquare{.x_range = Range{}, .y_range = Range{}, .width = 100, .height = 100};

TEST(Text, EscapesAndEncodes) {
  EXPECT_EQ(escape_xml("<a & 'b\">\x01\xFF\xC3\xA9"),
            "&lt;a &amp; &#39;b&quot;&gt; \xEF\xBF\xBD\xC3\xA9");
  EXPECT_EQ(quote_json("a\"\n"), R"("a\"\n")");
  EXPECT_EQ(base64("foob"), "Zm9vYg==");  // From RFC 4648.
  EXPECT_EQ(base64("fooba"), "Zm9vYmE=");
  EXPECT_EQ(base64("\xFF\xFF\xFE"), "///+");
}

TEST(Plot, AllTextIsEscaped) {
  const std::string name = "<b>&";
  Figure figure{.title = name};
  figure
      .add({.title = name, .x_label = name, .y_label = name, .x_names = {name}, .y_names = {name}})
      .heat_map(Matrix<double>::Ones(1, 1), {.label = name})
      .line(Matrix<double>::Identity(2, 2), {.label = name})
      .text(0, 0, name);
  EXPECT_THAT(figure.svg(), AllOf(Not(HasSubstr("<b>")), HasSubstr("&lt;b&gt;&amp;")));
}

TEST(Plot, PlacesPointsWithYUpAndBreaksLinesAtGaps) {
  Figure figure;
  figure.add(kUnitSquare).line(Matrix<double>{{0, 0}, {0.25, 1}, {NAN, 0}, {0.5, 0.5}, {1, 0.5}});
  EXPECT_THAT(figure.svg(), HasSubstr("\"M0 1000L250 0M500 500L1000 500\""));
}

TEST(Plot, LogAxesHaveTicksAtDecades) {
  Figure figure;
  figure.add({.log_y = true}).line(Matrix<double>{{0, 1}, {1, 1e-5}, {2, 0}});
  EXPECT_THAT(figure.svg(), AllOf(HasSubstr(">1e-5<"), HasSubstr(">0.01<"), Not(HasSubstr("nan"))));
}

TEST(Plot, ThinsHugeSeriesButKeepsASpike) {
  constexpr Index kCount = 200'000;
  Vector<double> y = 0.5 + 0.01 * Random(1).normal<double>(kCount, 1).array();
  y[kCount / 2] = 1;
  Figure figure;
  const Vector<double> x = Vector<double>::LinSpaced(kCount, 0, 1);
  figure.add(kUnitSquare).line(x, y);
  EXPECT_THAT(figure.svg(), HasSubstr("L500 0L"));
  figure.add(kUnitSquare).points(x, y);
  EXPECT_LT(figure.svg().size(), 30'000);
}

TEST(Plot, ALongLineIsNotDrawnOverItself) {
  constexpr Index kCount = 50'000;
  Matrix<double> xy = 0.5 + 0.01 * Random(1).normal<double>(kCount, 2).array();
  xy.row(kCount / 2) << 0.9, 0.8;
  Figure figure;
  figure.add(kUnitSquare).line(xy);
  EXPECT_THAT(figure.svg(), HasSubstr("L900 200"));
  EXPECT_LT(figure.svg().size(), 5000);
}

TEST(Plot, DegenerateDataGivesFiniteCoordinates) {
  Figure figure;
  figure.add();
  figure.add({.equal_aspect = true}).line(Matrix<double>::Zero(3, 2));
  figure.add().points(Matrix<double>::Constant(3, 2, 1e300)).line(Matrix<double>(0, 2));
  figure.add().line(Matrix<double>{{1e9, 1e-9}, {1e9 + 1e-7, 2e-9}});
  figure.add({.log_x = true}).polygon(Matrix<double>::Constant(3, 2, NAN));
  EXPECT_THAT(figure.svg(), AllOf(Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
}

TEST(Plot, AViewIsARotation) {
  const Matrix<double> seen = view_from(Matrix<double>::Identity(3, 3), -90, 0);
  EXPECT_TRUE(test::near(seen, Matrix<double>{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}, 1e-15));
}

}  // namespace diffeo::io::plot_test
