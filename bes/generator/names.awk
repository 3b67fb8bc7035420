# Reads the header that soapcpp2 wrote, and writes a header with what soapcpp2 does not offer:
# nameOf(value) for each enumeration, and forEachMember(object, visit) for each class.

BEGIN {
    print "// Generated from gridgate.wsdl. gridgate/bes/types.h describes these functions."
    print "#pragma once\n\n#include \"gridgate_wsdlStub.h\"\n\nnamespace gridgate_wsdl {"
}

/^enum class / {
    enumeration = $3
    printf "\ninline const char* nameOf(%s value) {\n    switch (value) {\n", enumeration
}
enumeration && $2 == "=" { printf "    case %s::%s: return \"%s\";\n", enumeration, $1, $1 }
enumeration && /^};/ {
    print "    }\n    return \"\";\n}"
    enumeration = ""
}

/^class SOAP_CMAC / {
    class = $3
    print "\ntemplate <class Visit>"
    printf "void forEachMember([[maybe_unused]] const %s& self, [[maybe_unused]] Visit&& visit) {\n", class
    if ($4 == ":") printf "    forEachMember(static_cast<const %s&>(self), visit);\n", $6
}

# A member follows a comment such as: /// Optional element 'info:JobID' of XML schema type 'xsd:string'
class && $1 == "///" && $2 ~ /^(Optional|Required)$/ && $3 ~ /^(element|attribute)$/ {
    name = $4
    gsub(/'|[^']*:/, "", name)
}
name && $1 != "///" {
    member = $NF
    gsub(/[*;]/, "", member)
    printf "    visit(\"%s\", self.%s);\n", name, member
    name = ""
    ++members
}
class && /^};/ {
    print "}"
    class = ""
}

END {
    print "\n}  // namespace gridgate_wsdl"
    if (!members) {
        print "names.awk: this version of soapcpp2 writes its header in a form that is not known" >"/dev/stderr"
        exit 1
    }
}
