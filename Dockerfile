FROM python:3.15-slim

# rasterio's wheel needs it.
RUN apt-get update && apt-get install -y --no-install-recommends libexpat1 && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .

# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --create-home terrasift && install -d -o terrasift /storage /models
USER terrasift
ENV HF_HOME=/models
ENTRYPOINT ["python", "manage.py"]
