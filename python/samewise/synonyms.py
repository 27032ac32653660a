"""Everyday names for columns. They map columns for matching, and point out columns that cleaning has not typed."""

import re

ATTRIBUTE_OF_TYPE = {
    "first_name": "firstname",
    "last_name": "lastname",
    "date_of_birth": "dob",
    "ssn": "nationalidnumber",
    "phone_number": "phone",
    "email_address": "email",
    "street_number": "streetnumber",
    "street_name": "streetname",
    "unit": "unit",
    "city": "city",
    "zip_code": "postalcode",
    "state": "adminarea",
    "county": "subadminarea",
}

# Without case, spaces or punctuation.
_SYNONYMS = {
    "firstname": "first fname given givenname givennames forename forenames christianname namefirst firstnames "
    "vorname prenom prénom nombre voornaam",
    "lastname": "last lname surname familyname namelast nachname familienname apellido apellidos cognome sobrenome "
    "achternaam",
    "dob": "dateofbirth birthdate birthday born birthdt bdate datebirth geburtsdatum datedenaissance fechadenacimiento",
    "nationalidnumber": "ssn socialsecurity socialsecuritynumber socialsecurityno socsec socsecid",
    "phone": "phonenumber telephone telephonenumber tel mobile cell cellphone contactnumber telefon telefono",
    "email": "emailaddress mail emailaddr emailid",
    "streetnumber": "housenumber houseno streetno buildingnumber hausnummer",
    "streetname": "",
    "unit": "apt apartment suite flat unitnumber",
    "city": "town cityname towncity citytown locality suburb municipality ort stadt ville ciudad",
    "postalcode": "zip zipcode zip5 postcode postal zippostalcode zippostcode plz codepostal",
    "adminarea": "state statecode statename stateprovince province",
    "subadminarea": "county countyname",
}
_ATTRIBUTE_OF_NAME = {name: attribute for attribute, names in _SYNONYMS.items() for name in [attribute, *names.split()]}

# Words that say whose value a column holds, or which of several, and not what it is.
_QUALIFIERS = re.compile(
    "^(?:client|customer|patient|member|person|contact|applicant|student|employee|legal|current|primary|secondary|"
    "alternate|alt|other|home|work|business|office|personal|mobile|cell|main|mailingaddress|mailing|residential)"
)


def attribute_of_header(header: str) -> str | None:
    """Return the attribute that a header names in everyday words, such as `lastname` for `Client Surname`."""
    name = "".join(filter(str.isalnum, header.casefold()))
    while name:
        if attribute := _ATTRIBUTE_OF_NAME.get(name) or _ATTRIBUTE_OF_NAME.get(name.rstrip("0123456789")):
            return attribute
        name, removed = _QUALIFIERS.subn("", name)
        if not removed:
            break
    return None
