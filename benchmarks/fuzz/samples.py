"""Sound files of each kind, all made up, which the mutations start from."""

import io
import json
import zipfile

TABLES = [
    """Company,Name,Year,Revenue,Total assets,Margin,Sector,Failed,Loss
001,Ash Ltd,2023,"1,200.50",900,5%,Retail,no,
001,Ash Ltd,2024,(80),950,-2%,Retail,yes,400
002,Elm plc,2023,3000,n/a,7%,Mining,no,
002,Elm plc,2024,3100,2100,8%,Mining,,
Total,,,"7,220.50",3950,,,,
""",
    """id,date,quarter,email,salary,bonus
A,31/03/2024,Q1 2024,a@example.com,$50k,1.5
B,30/06/2024,Q2 2024,b@example.com,$61k,
C,30/09/2024,Q3 2024,c@example.com,$70k,2.25
""",
    """Ash Ltd
Balance sheet
In thousands of EUR

,Note,2024,2023
Assets,,,
Cash,4,2000,45000
Receivables,,10.5,-
Total assets,,"2,010.5","45,000"
Total liabilities,,5,6
""",
    """Company,Year,Line item,Amount
A,2023,Revenue,10
A,2023,Cash,4
A,2024,Revenue,12
B,2024,Revenue,7
B,2024,Cash,1
""",
    """Company,Revenue 2023,Revenue 2024,Cash 2023,Cash 2024
A,10,12,4,5
B,6,7,1,
""",
]
PROFIT_AND_LOSS = """Example Gardens
Profit and Loss
January - December 2024

,Total,% of Income
Income,,
   Sales,"1,000.00",100 %
Total Income,"$1,000.00",100 %
Gross Profit,"$1,000.00",100 %
Expenses,,
   Interest Paid,,
      Bank loan,30.00,3 %
      Card interest paid,20.00,2 %
   Total Interest Paid,$50.00,5 %
   Rent,600.00,60 %
Total Expenses,$650.00,65 %
Net Operating Income,$350.00,35 %
Other Expenses,,
   Depreciation,100.00,10 %
Total Other Expenses,$100.00,10 %
Net Other Income,-$100.00,-10 %
Net Income,$250.00,25 %
"""
QUICKBOOKS = [
    PROFIT_AND_LOSS,
    """Example Gardens
Balance Sheet
"As of February 29, 2024"

,Jan 2024,Feb 2024
ASSETS,,
   Current Assets,,
      Bank Accounts,,
         Checking,700.00,900.00
      Total Bank Accounts,$700.00,$900.00
   Total Current Assets,$700.00,$900.00
TOTAL ASSETS,$700.00,$900.00
LIABILITIES AND EQUITY,,
   Liabilities,,
      Loan,200.00,200.00
   Total Liabilities,$200.00,$200.00
   Equity,,
      Retained Earnings,500.00,700.00
   Total Equity,$500.00,$700.00
TOTAL LIABILITIES AND EQUITY,$700.00,$900.00
""",
]
JOURNALS = [
    """Entry,Date,Entered,Account,Debit,Credit,User,Description,Reference,Vendor
7,2025-03-14,2025-03-14 09:30,6000 Rent,1200.50,,ann,March rent,INV-1,Elm
7,2025-03-14,2025-03-14 09:30,1000 Bank,,1200.50,ann,March rent,INV-1,Elm
8,2025-03-15,2025-04-02 23:10,1000 Bank,99,,bo,Refund,,
8,2025-03-15,2025-04-02 23:10,4000 Sales,,99,bo,Refund,,
Total,,,,1299.50,1299.50,,,,
""",
    """BELNR,BUDAT,HKONT,DMBTR,SHKZG,Currency
7,14.03.2025,Rent,"1.200,50",S,EUR
7,14.03.2025,Bank,"1.200,50",H,EUR
""",
    """Example Gardens
General Ledger

,Date,Transaction Type,Num,Name,Split,Amount,Balance
Checking,,,,,,,
,Beginning Balance,,,,,,100.00
,03/14/2025,Expense,12,Elm,Rent,-60.00,40.00
Total for Checking,,,,,,-$60.00,
Rent,,,,,,,
,03/14/2025,Expense,12,Elm,Checking,60.00,60.00
Total for Rent,,,,,,$60.00,
""",
]
SIE = """#FLAGGA 0
#FORMAT PC8
#FNAMN "Åsa & Örjan AB"
#RAR 0 20250101 20251231
#KONTO 1930 "Företagskonto"
#KONTO 3010 Försäljning
#OBJEKT 8 "K 1" "Älgen {norr} AB"
#IB 0 1930 100.00
#IB 0 2081 -100.00
#UB -1 1930 100.00
#UB 0 1930 1300.50
#UB 0 2081 -100
#RES 0 3010 -1200.50
#VER A 1 20250314 "Sålt \\"kontant\\"" 20250315 ann
{
#TRANS 1930 {} 1200.50
#BTRANS 3020 {} -1200.50 20250401 "" "" bo
#RTRANS 3010 {"8" "K 1" 10 77} -1200.50 20250401 "" "" bo
#TRANS 3010 {"8" "K 1" 10 77} -1200.50 20250314 ""
}
"""
SAFT = """<?xml version="1.0" encoding="UTF-8"?>
<n:AuditFile xmlns:n="urn:StandardAuditFile-Taxation-Financial:NO">
<Header><AuditFileCountry>NO</AuditFileCountry><Company><Name>Ask AS</Name></Company>
<SelectionCriteria><SelectionStartDate>2025-01-01</SelectionStartDate></SelectionCriteria></Header>
<MasterFiles><GeneralLedgerAccounts>
<Account><AccountID>B</AccountID><AccountDescription>Bank</AccountDescription><GroupingCode>1920</GroupingCode>
<OpeningDebitBalance>100</OpeningDebitBalance><ClosingDebitBalance>1300.5</ClosingDebitBalance></Account>
<Account><AccountID>2000</AccountID><OpeningCreditBalance>100</OpeningCreditBalance>
<ClosingCreditBalance>100</ClosingCreditBalance></Account>
<Account><AccountID>3000</AccountID><ClosingCreditBalance>1200.5</ClosingCreditBalance></Account>
</GeneralLedgerAccounts>
<Customers><Customer><Name>Bjørk AS</Name><CustomerID>1</CustomerID></Customer></Customers>
</MasterFiles><GeneralLedgerEntries><NumberOfEntries>1</NumberOfEntries><TotalDebit>1200.50</TotalDebit>
<TotalCredit>1200.50</TotalCredit><Journal><Description>Salg</Description><Transaction>
<TransactionID>7</TransactionID><TransactionDate>2025-03-14+01:00</TransactionDate><SourceID>ann</SourceID>
<SystemEntryDate>2025-03-15</SystemEntryDate>
<Line><AccountID>B</AccountID><Analysis><AnalysisAmount><Amount>5</Amount></AnalysisAmount></Analysis>
<DebitAmount><Amount>1200.50</Amount><CurrencyAmount>99</CurrencyAmount></DebitAmount></Line>
<Line><AccountID>3000</AccountID><CustomerID>1</CustomerID>
<CreditAmount><Amount>1200.50</Amount></CreditAmount></Line>
</Transaction></Journal></GeneralLedgerEntries></n:AuditFile>
"""
XAF = """<auditfile xmlns="http://www.auditfiles.nl/XAF/3.1"><header><startDate>2025-01-01</startDate></header>
<company><companyName>Els BV</companyName><customersSuppliers><customerSupplier><custSupID>D1</custSupID>
<custSupName>Café Es</custSupName></customerSupplier></customersSuppliers><generalLedger><ledgerAccount>
<accID>0110</accID><accDesc>Bank</accDesc><accTp>B</accTp></ledgerAccount></generalLedger>
<openingBalance><linesCount>2</linesCount><totalDebit>100</totalDebit><totalCredit>100</totalCredit>
<obLine><accID>0110</accID><amnt>100</amnt><amntTp>D</amntTp></obLine>
<obLine><accID>0500</accID><amnt>100</amnt><amntTp>C</amntTp></obLine></openingBalance>
<transactions><linesCount>2</linesCount><totalDebit>1200.50</totalDebit><totalCredit>1200.50</totalCredit>
<journal><jrnID>90</jrnID><desc>Diversen</desc><jrnTp>M</jrnTp><transaction><nr>7</nr><trDt>2025-03-14</trDt>
<userID>ann</userID><trLine><accID>0110</accID><amnt>1200.50</amnt><amntTp>D</amntTp></trLine>
<trLine><accID>8000</accID><amnt>1200.50</amnt><amntTp>C</amntTp><custSupID>D1</custSupID></trLine>
</transaction></journal></transactions></company></auditfile>
"""
PARTIES = [
    """Vendor no,Name,Address,Sort code,Account number,Created
V1,Ash Ltd,1 High Street,20-00-00,01234567,14/03/2024
V2,Elm plc,PO Box 7,,,2024-01-02
""",
    'Customer,Current,1-30,Older,Total\nAsh Ltd,"1,000",20,,"1,020"\nElm,(5),,7,2\nTotal,995,20,7,"1,022"\n',
]
TRIAL_BALANCES = [
    """Account number,Account name,Type,Debit,Credit
1000,Bank,Asset,"1,200.50",
4000,Sales,Income,,"1,200.50"
Total,,,"1,200.50","1,200.50"
""",
    "Account,Jan 2025,Feb 2025\nBank,10,25\nSales,(10),(25)\n",
    "Account,Period,Opening balance,Closing balance\nBank,2025-01,0,10\nSales,2025-01,0,-10\n",
]
MESSAGES = """From,To,Cc,Date,Message-ID
Ann <a@example.com>,b@example.com; c@example.com,,2024-03-14 09:30:00+01:00,<1@example.com>
b@example.com,"Ash, Ann <a@example.com>",c@example.com,14/03/2024 23:10,<2@example.com>
"""
EMAIL = b"""From: =?utf-8?q?Ren=C3=A9e?= <a@example.com>
To: b@example.com,
 "Elm, Cy" <c@example.com> (auditor)
Bcc: team: d@example.com;
Date: Thu, 14 Mar 2024 09:30:00 +0100
Message-ID: <1@example.com>
Subject: Figures

Attached.
"""
MAILBOX = b"".join(b"From a@example.com Thu Mar 14 09:30:00 2024\n" + EMAIL + b"\n" for _ in range(2))

_YEAR = {"val": 400, "end": "2024-12-31", "form": "10-K", "filed": "2025-02-01"}
_CONCEPTS = {
    "Revenues": {"units": {"USD": [_YEAR | {"start": "2024-01-01"}, _YEAR | {"start": "2024-10-01"}]}},
    "Assets": {"units": {"USD": [_YEAR, _YEAR | {"end": "2023-12-31"}], "EUR": [_YEAR]}},
}
COMPANY_FACTS = json.dumps({"cik": 42, "entityName": "Example Inc", "facts": {"us-gaap": _CONCEPTS}}).encode()
SEC_FILINGS = """adsh,cik,name,sic,period,fp,filed
a,1,ONE INC,0100,20240630,Q2,20240801
b,2,TWO INC,3711,20241231,FY,20250301
"""
SEC_NUMBERS = """adsh,tag,version,ddate,qtrs,uom,segments,coreg,value
a,Assets,us-gaap/2024,20240630,0,USD,,,500
a,Revenues,us-gaap/2024,20240630,1,USD,,,50
b,Assets,us-gaap/2024,20241231,0,USD,,,800
b,Assets,us-gaap/2024,20231231,0,USD,,,700
b,Revenues,us-gaap/2024,20241231,4,USD,,,90
b,Revenues,us-gaap/2024,20231231,4,USD,,,80
"""
ANNUAL_REPORT = """<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL" xmlns:g="http://fasb.org/us-gaap/2024">
<ix:header><context id="y"><identifier scheme="http://www.sec.gov/CIK">{}</identifier>
<startDate>{}</startDate><endDate>{}</endDate></context>
<context id="d"><identifier scheme="http://www.sec.gov/CIK">{}</identifier><instant>{}</instant></context>
<unit id="u"><measure>{}</measure></unit></ix:header>
<p>We found a material weakness in <ix:nonNumeric name="DocumentType" contextRef="y">{}</ix:nonNumeric>.</p>
<ix:nonFraction name="g:Assets" contextRef="d" unitRef="u" scale="{}" decimals="{}">{}</ix:nonFraction>
<ix:nonFraction name="g:Revenues" contextRef="y" unitRef="u">{}</ix:nonFraction></html>"""
REPORT_VALUES = "42,2024-01-01,2024-12-31,42,2024-12-31,USD,10-K,3,0,500,400\n"


def zipped(members: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in members.items():
            writer.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
