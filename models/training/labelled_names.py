"""Model-labelled examples for the name model, mostly of the kinds on which its two teachers disagree.

Newswire, which both learned from, has few products and takes almost any acronym for an organisation.
"""

TITLES = """Mr, Mr., Mrs, Mrs., Ms, Ms., Miss, Mx, Dr, Dr., Doctor, Prof, Prof., Professor, Sir, Dame, Lord, Madam,
    President, Vice President, Former President, Prime Minister, Foreign Minister, Finance Minister, Premier, Minister,
    Chancellor, Senator, Sen., Sens., Rep., Reps., Representative, Congressman, Congresswoman, Governor, Gov., Lt. Gov.,
    Mayor, Councillor, Councilman, Speaker, Majority Leader, Minority Leader, Secretary, Press Secretary, Ambassador,
    Defense Secretary, Secretary-General, Attorney General, District Attorney, Judge, Justice, Chief Justice, Sheriff,
    Commissioner, Chairman, Chairwoman, Chair, Director, Executive Director, CEO, Chief Executive, Founder, Manager,
    Editor, Spokesman, Principal, Dean, Superintendent, Coach, Head Coach, Chef, Nurse, Officer, Detective, Inspector,
    Police Chief, Agent, General, Gen., Maj. Gen., Admiral, Adm., Colonel, Col., Lt. Col., Major, Maj., Captain, Capt.,
    Commander, Lieutenant, Lt., Sergeant, Sgt., Staff Sgt., Corporal, Cpl., Rev., Reverend, Pastor, Father, Sister,
    Bishop, Archbishop, Cardinal, Rabbi, Imam, Ayatollah, Sheikh, Pope, Emperor, Uncle, Aunt"""

COMMON = """API, APIs, CLI, GUI, UI, UX, IDE, IDEs, SDK, CRM, CMS, ERP, SLA, KPI, KPIs, ROI, CTR, PPC, SEO, SaaS, B2B,
    B2C, DIY, FAQ, FAQs, ID, IDs, URL, URLs, CPU, GPU, GPUs, RAM, SSD, LCD, LED, OLED, HDR, TV, TVs, PC, PCs, DVD, CD,
    DSLR, DSLRs, ATM, ATMs, PIN, GPS, SMS, VPN, LAN, CDN, DNS, OS, AI, ML, LLM, LLMs, GenAI, IoT, VR, AR, RAG, ORM, PWA,
    QA, HR, PR, IT, BI, R&D, M&A, Q&A, CEO, CEOs, CFO, CTO, CISO, CPA, MBA, PhD, CV, LLC, LLCs, IPO, ETF, GDP, VAT, APR,
    PTO, MSRP, SKU, SKUs, OEM, MVP, EULA, SDLC, FIFO, EV, EVs, SUV, HVAC, AC, UV, IQ, EQ, HQ, DM, OP, OK, VIP, MP, MPs,
    NGO, DNA, RNA, mRNA, PCR, RT-PCR, ELISA, ATP, GFP, ORF, HDL, LDL, BMI, MRI, CT, ECG, ICU, ER, ADHD, PTSD, COPD, IgG,
    EDTA, NaCl, ANOVA, SD, CBD, ANC, RGB, PDF, PDFs, WiFi, Wi-Fi, Wifi, E-mail, eCommerce, Blockchain, Healthcare,
    Coffee, Wine, Pizza, Espresso, Water, Food, Math, Medicine, Policy, System, Management, Support, Equipment, Media,
    Stories, Book, Plan, Reports, Agents, Pricing, Industry, Framework, Project, Method, Maintenance, Statistics, Setup,
    Security, Services, Data, Quality, Business, License, Layer, Tools, Feedback, Analytics, Products, Price, Guide,
    Education, Strategy, Finance, Model, Video, Budget, Gift, Brand, User, Function, String, Field, Hooks, Pod, Women,
    Copyright, Privacy Policy, Machine Learning, Customer Service, Climate Change, Data Analysis, Open Source,
    Social Media, Project Management, Computer Science, Risk Management, Battery Life, Digital Marketing, Data Science,
    Generative AI, REST API, Smart TV, Human Resources, Public Relations, Knowledge Base, Quantum Computing,
    Travel Insurance, Market Research, Board of Directors, Active Noise Cancellation, Search Engine Optimization"""

OTHER = """Linux, Unix, Debian, Ubuntu, Arch Linux, FreeBSD, Windows, Windows XP, Windows 11, macOS, iOS, Android, Mac,
    MacBook, MacBook Air, iPad, iPhone, iPhones, iCloud, iTunes, Apple Watch, App Store, Play Store, Google Play, Xbox,
    PlayStation, Nintendo Switch, Kindle, Galaxy, Ryzen, Intel Core, Bluetooth, USB, USB-C, HDMI, Ethernet, Siri, Alexa,
    ChatGPT, Gemini, Copilot, GitHub Copilot, Claude Code, Llama, Grok, Qwen, Codex, Stable Diffusion, Python, Java,
    JavaScript, Rust, Ruby, PHP, SQL, CSS, HTML, XML, JSON, YAML, CSV, HTTP, HTTPS, SSH, SSL, TLS, FTP, RSS, ASCII,
    Unicode, UTF-8, IPv6, PowerShell, Visual Basic, Node.js, React, React Native, Django, Rails, Laravel, PyTorch,
    NumPy, Keras, Git, Docker, Kubernetes, Terraform, Prometheus, Apache Spark, MySQL, SQLite, PostgreSQL, Postgres,
    MongoDB, BigQuery, Azure, Amazon S3, Chrome, Google Chrome, Firefox, Safari, Internet Explorer, Outlook, Gmail,
    Excel, Word, Microsoft Excel, Microsoft Office, Microsoft Windows, Visual Studio, VS Code, Power BI, Tableau,
    Looker, QuickBooks, Photoshop, Adobe Photoshop, Adobe Illustrator, Final Cut Pro, WordPress, OpenVPN, Google Maps,
    Google Docs, Google Drive, Google Sheets, Google Analytics, Google Ads, Google Translate, Philips Hue, Nest Cam,
    Kia EV6, Hyundai Ioniq, Chevrolet Silverado, Garmin Forerunner, Shure SM7B, Technivorm Moccamaster,
    Cabernet Sauvignon, Pinot Noir, Six Sigma, Agile, Medicare, Medicaid, Social Security, GDPR, HIPAA, CCPA,
    Constitution, Roth IRA, Administrative Procedure Act, Public Health Service Act, Treaty of Utrecht,
    Spanish Civil War, First World War, Cultural Revolution, Renaissance, Middle Ages, Bronze Age, Holocaust,
    Christmas Day, New Year, Halloween, Mardi Gras, Champions League, Europa League, Golden Globe, Mona Lisa, Mad Max,
    Old Testament, Buddhism, Islam, Art Deco, Baroque, COVID-19, AIDS, HIV, Ebola, Internet, World Wide Web, Spaniards,
    Mexican Americans, Drosophila, Arabidopsis, Air Force One, Formula One, Xbox One, Xbox 360,
    Apollo 11, Boeing 737, iPhone 15, Android 14, PlayStation 5, Python 3, Five Year Plan, Ten Commandments"""

ORGANISATIONS = """Google, Meta, Microsoft, Amazon, Apple, IBM, AMD, Nvidia, NVIDIA, Cisco, Oracle, Adobe, OpenAI,
    Anthropic, Hugging Face, Facebook, Instagram, Twitter, TikTok, Snapchat, YouTube, LinkedIn, Reddit, Twitch, GitHub,
    Wikipedia, Stack Overflow, eBay, Shopify, Stripe, Wix, Zapier, Zoho, Dropbox, Cloudflare, Uber, Yelp, Trustpilot,
    Udemy, Gartner, Accenture, Disney, Marvel, Nikon, BMW, AT&T, REI, Target, Whole Foods, Under Armour, Epic Games, H&R
    Block, Berkshire Hathaway, Universal Studios, Applied Biosystems, Affymetrix, Business Insider, USA Today, BBC, NBC,
    PBS, ABC, CNN, AP, UN, EU, NATO, WHO, UNESCO, NASA, FBI, CIA, IRS, SEC, EPA, FDA, FCC, CDC, NIH, TSA, GAO, OMB, HUD,
    DOD, USDA, USPS, AARP, MIT, ISO, Parliament, Taliban, Coast Guard, Catholic Church, Church of England, World Health
    Organization, United States Postal Service, United States Air Force, Partido Popular, Open University, Chicago
    Blackhawks, Pittsburgh Penguins, Montreal Canadiens, Massachusetts General Hospital, Macy's, Wendy's, Sainsbury's,
    Lloyd's, Moody's, Arby's, Kohl's, Denny's, Christie's, Trader Joe's, Five Guys, Four Seasons, Capital One, Channel
    Four, Channel 4, Save the Children, Doctors Without Borders, King's College, Bank of the West, Centers for Disease
    Control and Prevention, Centers for Medicare and Medicaid Services, Securities and Exchange Commission, Department
    of Health and Human Services, Department of Housing and Urban Development, Food and Agriculture Organization,
    Immigration and Customs Enforcement, Customs and Border Protection, Office of Management and Budget, Marks and
    Spencer, Delta, Emirates, Etihad, Qantas, Lufthansa, Cathay Pacific, Southwest, Virgin, Ryanair, Finnair, Shell,
    Santander, Nokia, Hilton, Marriott, Arsenal, Juventus, Hamas, Hezbollah, Boko Haram, Xinhua, Al Jazeera, ECOWAS,
    ASEAN, Knesset, Lok Sabha"""

PLACES = """Atlantic, Mediterranean, Asia Minor, Roman Empire, Ottoman Empire, Byzantine Empire, Nazi Germany, UAE,
    Abu Dhabi, Bermuda, Berkeley, Cleveland, Phoenix, Hanover, Bordeaux, Santa Ana, San Leandro, Mountain View,
    Cape Cod, Corpus Christi, Chinatown, Old Town, Church Street, Boyd Street, Union Station, Great Wall, Western Wall,
    Rio Grande, Grand Canal, Sierra Nevada, Mount Rainier, Appalachian Trail, Statue of Liberty, Empire State Building,
    Christ Church Cathedral, El-Aksa Mosque, Temple Street Night Market, Cheung Chau, Bodh Gaya, FL, GA, CA, OH,
    Seven Sisters, Two Rivers, Nine Elms, Eight Mile Road, Three Gorges Dam, St John's Church, Martha's Vineyard,
    Rio de Janeiro, Dar es Salaam, Newcastle upon Tyne, Isle of Man, Trinidad and Tobago, Bosnia and Herzegovina"""

BODIES = """Academy, Administration, Agency, Alliance, Association, Authority, Board, Bureau, Center, Centers, Centre,
    Chamber, Coalition, College, Commission, Committee, Confederation, Council, Department, Directorate, Federation,
    Forum, Foundation, Fund, Institute, League, Ministry, Movement, Network, Office, Organisation, School, Society,
    Union"""

FIELDS = """Agriculture, Arts, Civil Aviation, Commerce, Communications, Culture, Defence, Democracy, Development,
    Disaster Management, Disease Control, Drug Abuse, Child Protection, Water Supply, Economic Affairs, Education,
    Energy, Environment, Finance, Fisheries, Food, Foreign Affairs, Forestry, Health, Housing, Human Rights,
    Immigration, Industry, Information, Investment, Justice, Labour, Mines, Natural Resources, Peace, Planning,
    Prevention, Public Safety, Research, Rural Development, Sanitation, Science, Security, Social Welfare, Sports,
    Statistics, Technology, Tourism, Trade, Transport, Water, Wildlife, Women, Youth"""
"""One of BODIES and one or two of these make the name of an organisation."""


def entries(listed: str) -> list[str]:
    return [" ".join(entry.split()) for entry in listed.split(",")]
