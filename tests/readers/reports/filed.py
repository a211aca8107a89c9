# ruff: noqa: E501
"""Small inline XBRL reports."""

import io
import zipfile

NAMESPACES = {
    "us": "http://fasb.org/us-gaap/2024",
    "i": "https://xbrl.ifrs.org/taxonomy/2022-03-24/ifrs-full",
    "uk": "http://xbrl.frc.org.uk/fr/2023-01-01/core",
    "own": "http://example.com/own",
    "dei": "http://xbrl.sec.gov/dei/2024",
    "ix": "http://www.xbrl.org/2013/inlineXBRL",
    "x": "http://www.xbrl.org/2003/instance",
    "d": "http://xbrl.org/2006/xbrldi",
}
MEMBERS = ("WithinOneYear", "AfterOneYear", "Consolidated", "Consolidated-WithinOneYear", "Retail")


def fact(name, written, context="day", **attributes):
    more = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return (
        f'<ix:nonFraction name="{name}" contextRef="{context}" unitRef="u" {more}>{written}</ix:nonFraction>'
    )


def report(
    *facts, key="0000000042", year=2024, text="", scheme="http://www.sec.gov/CIK", form="10-K", top=""
):
    def context(name, period, members=()):
        segment = "".join(
            f'<d:explicitMember dimension="uk:D">uk:{each}</d:explicitMember>' for each in members
        )
        entity = f'<x:entity><x:identifier scheme="{scheme}">{key}</x:identifier>{segment}</x:entity>'
        return f'<x:context id="{name}">{entity}<x:period>{period}</x:period></x:context>'

    day = f"<x:instant>{year}-12-31</x:instant>"
    contexts = [
        context("day", day),
        context("year", f"<x:startDate>{year}-01-01</x:startDate><x:endDate>{year}-12-31</x:endDate>"),
        *(context(name, day, name.split("-")) for name in MEMBERS),
    ]
    said = {"EntityRegistrantName": f"Acme {key.lstrip('0')}", "DocumentType": form}
    hidden = "".join(
        f'<ix:nonNumeric name="dei:{n}" contextRef="year">{v}</ix:nonNumeric>' for n, v in said.items()
    )
    spaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    unit = '<x:unit id="u"><x:measure>iso4217:USD</x:measure></x:unit>'
    return (
        f'{top}<html xmlns="http://www.w3.org/1999/xhtml" {spaces}><body><ix:header>{hidden}{"".join(contexts)}'
        f"{unit}</ix:header><p>{text}</p><table><tr><td>{'</td><td>'.join(facts)}</td></tr></table></body></html>"
    ).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
