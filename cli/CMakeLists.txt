find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
diffeo_program(diffeo_cli src diffeo::workflows CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(diffeo_cli PROPERTIES OUTPUT_NAME diffeo)
target_include_directories(diffeo_cli PRIVATE src)
target_compile_definitions(diffeo_cli PRIVATE DIFFEO_VERSION="${PROJECT_VERSION}")
# It only parses and prints.
target_compile_options(diffeo_cli PRIVATE $<$<CONFIG:Release>:-O1>)
