// A library that is loaded, used and unloaded in the middle of a run.
#include <ctime>

namespace physics
{
template <typename Number> struct Solver {
    __attribute__((noinline)) Number operator()(double ms) const
    {
        volatile Number sum = 0;
        for (std::clock_t end = std::clock() + std::clock_t(ms * 1000); std::clock() < end;)
            for (int i = 0; i < 50000; i++)
                sum = sum + 1;
        return sum;
    }
};
} // namespace physics

extern "C" void plugin_update(double ms);

void plugin_update(double ms)
{
    physics::Solver<NUMBER>()(ms);
}
