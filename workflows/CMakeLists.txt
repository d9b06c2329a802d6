diffeo_module(workflows USES io)

find_package(fmt REQUIRED)
target_link_libraries(diffeo_workflows PRIVATE fmt::fmt)
# The hot loops lie in the modules below, and -O3 would double the time to compile this one.
target_compile_options(diffeo_workflows PRIVATE $<$<CONFIG:Release>:-O1>)
