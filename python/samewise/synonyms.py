"""Everyday names for columns. They map columns for matching, and point out columns that cleaning has not typed."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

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

# Synonyms are written without spaces or punctuation. An attribute's own name is always one.
_PERSON = {
    "title": "salutation prefix nameprefix honorific anrede civilite",
    "firstname": "first fname given givenname givennames forename forenames christianname namefirst firstnames "
    "vorname prenom nombre nombres nome voornaam fornamn fornavn имя όνομα 名 이름 الاسمالأول",
    "middlename": "middle mname middlenames middleinitial mi namemiddle midname patronymic отчество",
    "lastname": "last lname surname familyname namelast nachname familienname nom nomdefamille apellido apellidos "
    "cognome sobrenome achternaam efternamn etternavn primerapellido segundoapellido apellidopaterno "
    "apellidomaterno фамилия επώνυμο 姓 성 اسمالعائلة",
    "fullname": "name displayname completename nomcomplet nombrecompleto nomecompleto naam фио ονοματεπώνυμο 氏名 名前 "
    "姓名 성명 الاسم الاسمالكامل",
    "suffix": "namesuffix generation generationalsuffix",
    "gender": "sex gendercode sexcode geschlecht sexe sexo sesso пол φύλο 性別 性别 성별 الجنس",
    "dob": "dateofbirth birthdate birthday born birthdt bdate datebirth geburtsdatum datedenaissance datenaissance "
    "fechadenacimiento fechanacimiento datadenascimento datadinascita geboortedatum gebdatum датарождения "
    "ημερομηνίαγέννησης 生年月日 出生日期 생년월일 تاريخالميلاد",
    "dobyear": "birthyear yearofbirth yob",
    "dobmonth": "birthmonth monthofbirth",
    "dobday": "dayofbirth birthdayofmonth",
    "accountname": "account company companyname employer employername organization organisation organizationname "
    "organisationname businessname parentcustomeridname firma empresa",
    "email": "emailaddress mail emailaddr emailid courriel correo correoelectronico электроннаяпочта "
    "メールアドレス 邮箱 电子邮件 電子郵件 이메일 البريدالإلكتروني",
    "nationalidnumber": "ssn socialsecurity socialsecuritynumber socialsecurityno socsec socsecid nationalid "
    "nationalidno nationalinsurancenumber nino ninumber dni cpf curp bsn personnummer codicefiscale",
}
_COMPANY = {
    "name": "company account business organization organisation firm entity vendor supplier employer fullname "
    "firma firmenname raisonsociale razonsocial razaosocial ragionesociale empresa компания организация επωνυμία "
    "会社名 公司名称 公司名稱 회사명 اسمالشركة",
    "subname": "branch branchname division accountsite",
    "website": "web url websiteurl weburl webaddress webpage homepage domain domainname",
    "vatnumber": "vat vatno vatid vatregistrationnumber ustid ustidnr partitaiva",
}
_PERSON_OR_COMPANY = {
    "phone": "phonenumber phonenumbers phoneno phonenum telephone telephonenumber telephoneno tel telno mobile "
    "mobilenumber mobileno cell cellnumber cellular contactnumber contactno landline telefon telefono telefone "
    "telefonnummer telefoon handy celular movil cellulare телефон τηλέφωνο 電話 電話番号 电话 手机 전화번호 "
    "الهاتف رقمالهاتف",
    "taxnumber": "taxid taxno taxidnumber taxpayerid tin ein fein abn cnpj steuernummer",
}
_ADDRESS = {
    "address1": "address addr addr1 addressline addressline1 addrline1 line1 street street1 streetaddress "
    "streetaddress1 streetline1 strasse adresse direccion endereco indirizzo adres "
    "адрес διεύθυνση 住所 地址 주소 العنوان",
    "address2": "addr2 addressline2 addrline2 line2 street2 streetaddress2 streetline2",
    "address3": "addr3 addressline3 addrline3 line3 street3 streetaddress3 streetline3",
    "address4": "addr4 addressline4 line4 street4",
    "fulladdress": "completeaddress formattedaddress addressfull composite",
    "streetnumber": "housenumber houseno housenum streetno streetnum buildingnumber hausnummer huisnummer",
    "streetname": "roadname thoroughfare",
    "unit": "apt apartment suite flat unitnumber unitno aptnumber aptno apartmentnumber flatnumber aptsuite",
    "pobox": "poboxnumber postofficebox postfach",
    "dependentlocality": "neighborhood neighbourhood bairro",
    "city": "town cityname towncity citytown posttown locality suburb municipality ort stadt ville ciudad cidade "
    "citta woonplaats город πόλη 市区町村 城市 도시 المدينة",
    "subadminarea": "county countyname",
    "adminarea": "state statecode statename stateprovince stateorprovince stateprovincecode provincestate "
    "stateregion province provincia bundesland prefecture 都道府県",
    "postalcode": "zip zipcode zip5 postcode postal zippostalcode zippostcode zippostal postalzipcode plz "
    "postleitzahl codepostal codigopostal cep почтовыйиндекс 郵便番号 邮编 邮政编码 우편번호 الرمزالبريدي",
    "country": "countrycode countryname countryregion land pays pais страна χώρα 国 国家 國家 국가 الدولة",
}
_SYNONYMS = {
    "individual": [_PERSON, _PERSON_OR_COMPANY, _ADDRESS],
    "entity": [_COMPANY, _PERSON_OR_COMPANY, _ADDRESS],
    "address": [_ADDRESS],
}

# Words that say whose value a column holds, and change nothing.
_PEOPLE = "client customer patient member person contact applicant student employee donor voter legal"
_COMPANIES = (
    "client customer company account business organization organisation org firm entity vendor supplier "
    "employer site facility store legal trading"
)
_SHORT_OWNERS = ["cust", "acct", "emp", "mbr", "memb", "pat", "vend", "supp", "kunden", "klant"]
_OWNERS = {"individual": _PEOPLE, "entity": _COMPANIES, "address": f"{_PEOPLE} {_COMPANIES}"}

# Words that say which of several values a column holds, the most telling first. "" is a header with none.
MAIN_KINDS = [
    *["", "primary", "main", "current", "mailing", "mail", "home", "residential", "residence", "permanent"],
    *["physical", "registered", "address1", "billing", "personal", "work", "business", "office", "mobile", "cell"],
    *["direct", "day", "daytime", "evening"],
]
OTHER_KINDS = ["shipping", "delivery", "address2", "secondary", "alternate", "alt", "other", "previous", "former"]

# Words that say that a column is about somebody other than the record's own person, or is nobody's own number.
_ANOTHER_PERSON = re.compile(
    r"\b(emergency|emerg|ice|kin|nok|guardian|parent|mother|father|mom|dad|spouse|wife|husband|partner|child|sibling"
    r"|relative|dependent|carer|caregiver|proxy|payee|guarantor|sponsor|beneficiary|reference|referee|referr\w+"
    r"|\w*worker|staff|manager|supervisor|assistant|agent|rep|representative|advis[eo]r|counsell?or|coordinator|officer"
    r"|owner|landlord|attorney|lawyer|teacher|doctor|dr|physician|gp|pcp|nurse|clinician|therapist|provider|pharmacy"
    r"|employer|agency|school|clinic|facility|by|fax)s?\b"
)

# What changes nothing: `DOB (DD/MM/YYYY)`, `Email (optional)`, `Phone 1 - Value`, `E-mail 2 Address`.
_REMARK = re.compile(r"(?i)[(\[](optional|required|[dmy]+(\W?[dmy]+){2})[)\]]|(?<=\d) - value$|(?<=mail \d) address$")

_COMPARISON_LABELS = {
    "dob": "birth date",
    "accountname": "account name",
    "nationalidnumber": "national ID",
    "taxnumber": "tax number",
    "vatnumber": "VAT number",
}

# In a header, the first ask for a yes or a no, unless the second make it the when or the why of one.
_QUESTION = re.compile(
    r"\b(opt(ed|s)? ?(in|out)s?|do ?not|don ?t|dn[cme]|(ok|okay|may|can|no) (to )?(contact|call|e?mail|text|sms|share)"
    r"|consent\w*|(un)?subscribed?|unsub|suppress\w*|permissions?|permitted|allow(ed|s)?|contactable|mailable|gdpr"
    r"|newsletter|deceased|flag|y n|yn|einwilligung|werbesperre|toestemming|samtycke|consenso)\b"
    r"|^(is|has) |\bdonot|opt(ed)?out|同意|退订|配信停止|수신거부|موافقة|согласие"
)
_ABOUT_AN_ANSWER = re.compile(r"\b(date|dt|time|timestamp|at|on|by|reason|source|notes?|id|version)$|^date\b")


class Header(NamedTuple):
    """What a header says: `Mailing Street` is the attribute `address1`, of the kind `mailing`."""

    attribute: str
    kind: str = ""


def folded(header: str) -> str:
    """Return `header` without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", header.casefold())))


@cache
def known_headers(party: str) -> dict[str, str]:
    """Return the attribute of each everyday name, folded."""
    synonyms = [row for table in _SYNONYMS[party] for row in table.items()]
    return {folded(name): attribute for attribute, names in synonyms for name in [attribute, *names.split()]}


def read_header(header: str, party: str = "individual") -> Header | None:
    """Return what a header names in everyday words, if it is anything that `party` has.

    >>> read_header("Client Surname"), read_header("Phone (Work)"), read_header("Assistant Phone")
    (Header(attribute='lastname', kind=''), Header(attribute='phone', kind='work'), None)
    """
    name = folded(_REMARK.sub("", header))
    return None if name == "ssn4" else _read(name, party, 3)


def _read(name: str, party: str, most_words: int) -> Header | None:
    known = known_headers(party)
    if attribute := known.get(name) or known.get(name.rstrip("0123456789")):
        return Header(attribute)
    kinds = [*MAIN_KINDS[1:], *OTHER_KINDS]
    for word in [*_OWNERS[party].split(), *kinds, "address"] if most_words else []:
        for rest in (name.removeprefix(word), name.removesuffix(word) if word in kinds else name):
            found = None if rest == name else _read(rest, party, most_words - 1)
            if found and (word != "address" or found.attribute in _ADDRESS):
                return Header(found.attribute, word if word in kinds and found.kind not in OTHER_KINDS else found.kind)
    return None


def attribute_of_header(header: str, party: str = "individual") -> str | None:
    found = read_header(header, party)
    return found.attribute if found else None


def comparison_label(name: str) -> str:
    return _COMPARISON_LABELS.get(name, name)


def asks_yes_or_no(header: str) -> bool:
    """Tell whether a header is that of an opt-out, a consent or a flag.

    >>> asks_yes_or_no("HasOptedOutOfEmail"), asks_yes_or_no("do_not_call"), asks_yes_or_no("Consent Date")
    (True, True, False)
    """
    words = _words(header)
    return bool(_QUESTION.search(words)) and not _ABOUT_AN_ANSWER.search(words)


def is_about_another(header: str) -> bool:
    """Tell whether a header names somebody other than the record's own person.

    >>> is_about_another("Emergency Contact Phone"), is_about_another("createdBy"), is_about_another("Best Number")
    (True, True, False)
    """
    return bool(_ANOTHER_PERSON.search(_words(header)))


def _words(header: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", header).casefold()))


def is_identifier(header: str) -> bool:
    """Tell whether a header names a record's id, as `id`, `Contact ID`, `recordId` and `CustNo` do."""
    owners = "|".join([*_OWNERS["address"].split(), "record", "rec", "row", "lead", "unique", *_SHORT_OWNERS])
    by_last_word = re.search(r"(?i:(?<![^\W_])(id|identifier|guid|uuid))\W*$|[a-z](Id|ID)$|^(?i:id)[\W_]", header)
    # A contact number is a phone.
    numbered = f"(?!contact(n|$))({owners})(no|nr|nbr|num|number)|({owners})(id|key|ref)"
    return bool(by_last_word or re.fullmatch(numbered, folded(header.replace("#", "no"))))
