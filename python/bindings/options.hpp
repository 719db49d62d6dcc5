#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <functional>
#include <map>

#include "planish/selection.hpp"

/// In Python, a `Smoothing` is a number, a list of candidates, or None for a search.
template <>
struct pybind11::detail::type_caster<planish::Smoothing> {
  PYBIND11_TYPE_CASTER(planish::Smoothing, const_name("float | list[float] | None"));

  bool load(handle source, bool /*convert*/) {
    if (isinstance<list>(source)) {
      value = source.cast<std::vector<double>>();
    } else {
      value = source.is_none() ? planish::automatic : source.cast<double>();
    }
    return true;
  }

  static handle cast(const planish::Smoothing& source, return_value_policy /*policy*/,
                     handle /*parent*/) {
    if (source.is_automatic()) return none().release();
    return source.is_fixed() ? pybind11::cast(source.values()[0]).release()
                             : pybind11::cast(source.values()).release();
  }
};

namespace planish::python {

/// Binds an options struct as a class whose constructor takes the fields by name.
template <class Options>
class OptionsClass {
 public:
  OptionsClass(pybind11::module_& module, const char* name)
      : class_(module, name, pybind11::module_local()) {
    // Through Python's own attributes, this would take a quarter of the time of a small fit.
    class_.def(pybind11::init([setters = setters_](const pybind11::kwargs& fields) {
      Options options;
      for (const auto& [field, value] : fields)
        setters->at(field.template cast<std::string_view>())(options, value);
      return options;
    }));
  }

  template <class Value>
  OptionsClass& field(const char* name, Value Options::* member) {
    class_.def_readwrite(name, member);
    (*setters_)[name] = [member](Options& options, pybind11::handle value) {
      options.*member = value.cast<Value>();
    };
    return *this;
  }

 private:
  using Setters = std::map<std::string_view, std::function<void(Options&, pybind11::handle)>>;

  pybind11::class_<Options> class_;
  std::shared_ptr<Setters> setters_ = std::make_shared<Setters>();
};

}  // namespace planish::python
